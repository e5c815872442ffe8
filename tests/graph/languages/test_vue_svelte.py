from graph_support import check, graph_of

FILES = {
    "web/package.json": "{}",
    "web/src/lib/api.ts": "export class Api { load() {} }\nexport function save() {}\n",
    "web/src/Card.vue": """
        <template><p @click="save()">café {{ save() }}</p></template> // -> save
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
        <button on:click={() => save()}>Go</button> // -> save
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


def test_a_vue_template_is_code_with_its_own_variables(repo):
    check(repo, {"Cart.vue": """
        <template>
          <li v-for="(line, total) in lines"
              :title="line.price() > 1 &amp;&amp; format()"> // -> Line.price, format
            <br>{{ total() }} format()
            <Row #cell="{ format }">{{ format() }}</Row>
            <b v-pre>{{ format() }}</b> <!-- {{ format() }} -->
          </li>
          <input @input="total(); format()" title="format()" /> // -> total, format
          {{
            total() // -> total
          }}
        </template>
        <i18n>{{ total() }}</i18n>
        <script setup lang="ts">
        import { ref } from "vue"
        class Line { price() {} }
        const lines: Line[] = [], last = ref(new Line()) // -> Line
        function format() {}
        function total() { last.value.price() } // -> Line.price
        </script>
    """})  # fmt: skip


def test_svelte_markup_is_code_with_its_own_variables(repo):
    check(repo, {"Cart.svelte": """
        <script>
          class Line { price() {} }
          const lines = [new Line()] // -> Line
          async function load() { return lines[0] }
          function total() {}
        </script>
        {#each lines as line, total (line.price())} // -> Line.price
          {total()} {"}"} total()
        {:else}
          {@const sum = load()} // -> load
        {/each}
        {#await load()} // -> load
        {:then first}
          <b class="a {first.price()}">{total()}</b> // -> Line.price, total
        {/await}
        {#snippet row(total)}{total()}{/snippet}
        {#if total()}{@render row()}{/if} // -> total, row
        <style>p { color: total() }</style>
    """})  # fmt: skip


def test_the_sections_of_vue_options_make_one_this(repo):
    check(repo, {
        "base.js": "export default { methods: { close() {}, open() {} } }",
        "Menu.vue": """
            <template>{{ open(timer.halt()) }}</template> // -> Menu.vue:methods.open, Timer.halt
            <script>
            import { defineComponent } from "vue"
            import base from "./base"
            class Timer { halt() {} }
            export default defineComponent({
              extends: base,
              data: () => ({ timer: new Timer() }), // -> Timer
              computed: { clock() { return this.timer } },
              watch: { shown() { this.close() } }, // -> default.methods.close
              created() { this.open() }, // -> Menu.vue:methods.open
              methods: { open() { this.clock.halt() } }, // -> Timer.halt
            })
            </script>
        """,
    })  # fmt: skip


def test_pinia(repo):
    check(repo, {"main.js": """
        import { defineStore } from "pinia"
        class Api { post() {} }
        const useTodos = defineStore({
          state: () => ({ api: new Api() }), // -> Api
          actions: { add() { this.api.post() } }, // -> Api.post
        })
        const useTags = defineStore("tags", () => {
          const tag = () => {}
          return { add: tag }
        })
        useTodos().add() // -> actions.add
        useTags().add() // -> tag
    """})  # fmt: skip
