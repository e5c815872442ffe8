from graph_support import check, graph_of

FILES = {
    "web/package.json": "{}",
    "web/src/lib/api.ts": "export class Api { load() {} }\nexport function save() {}\n",
    "web/src/Card.vue": """
        <template><p @click="save()">café {{ save() }}</p></template>
        <!-- <script>save()</script> -->
        <script lang="ts">
        export function shared() {}
        </script>
        <script setup lang="ts" generic="T extends Array<string>">
        import { Api, save } from "@/lib/api"
        function refresh(api: Api) {
          api.load() // -> Api.load
        }
        save() // -> save
        </script>
        <style>p { color: save() }</style>
    """,
    "web/src/Page.svelte": """
        <SCRIPT>
          import { Api, save } from "$lib/api"
          import Card, { shared } from "./Card.vue"
          const api = $state(new Api()) // -> Api
          api.load() // -> Api.load
          function local() {
            save() // -> save
            shared() // -> shared
          }
        </SCRIPT>
        <script type="application/ld+json">save()</script>
        <button on:click={() => save()}>Go</button>
    """,
    "web/src/Plain.svelte": "<script>function mine() {}</script>",
    "web/src/other.js": "mine()\n",
}


def test_script_blocks_are_read_on_their_own_lines(repo):
    check(repo, FILES)


def test_components_depend_on_each_other_and_parse_whole(repo):
    with graph_of(repo, FILES) as graph:
        assert graph.importers("web/src/Card.vue") == ["web/src/Page.svelte"]
        assert not any(graph.outline(path).partial for path in graph.files)
