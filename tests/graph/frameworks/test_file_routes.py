"""Next.js, SvelteKit and Nuxt."""

from framework_support import check_requests, entries, settings

PAGE = "export default function Page() {}"


def test_next(repo):
    files = {
        "web/next.config.js": 'module.exports = { basePath: "/shop" };',
        "web/src/app/(public)/page.tsx": PAGE,
        "web/src/app/docs/[[...slug]]/page.tsx": PAGE,
        "web/src/app/_parts/page.tsx": PAGE,
        "web/src/app/@modal/(.)photo/page.tsx": PAGE,
        "web/src/app/api/[id]/route.ts": """
            import { signedIn } from "auth";
            function handler() {}
            export const GET = signedIn(handler);
            export { handler as PUT };
            export const revalidate = 1;
        """,
        "web/src/pages/_app.tsx": PAGE,
        "web/src/pages/about/index.tsx": PAGE,
        "web/src/pages/api/old.ts": "export default function old() {}",
        "web/src/middleware.ts": """
            export function middleware() {}
            export const config = { matcher: ["/docs/:path*", "/((?!api|docs|about).+)"] };
        """,
        "web/src/parts/pages/card.tsx": PAGE,
        "other/package.json": "{}",
        "other/pages/home.tsx": PAGE,
    }
    assert entries(repo, files) == {
        "GET /shop/ -> Page",
        "GET /shop/docs -> Page [middleware]",
        "GET /shop/docs/{*slug} -> Page [middleware]",
        "GET /shop/api/{id} -> handler [signedIn]",
        "PUT /shop/api/{id} -> handler",
        "GET /shop/about -> Page",
        "ANY /shop/api/old -> old",
    }


def test_sveltekit(repo):
    files = {
        "svelte.config.js": "export default {};",
        "src/hooks.server.js": "export function handle() {}",
        "src/routes/(app)/notes/[id=number]/+page.svelte": "<p>Note</p>",
        "src/routes/(app)/notes/[id=number]/+page.server.ts": """
            import { TOKEN } from "$env/static/private";
            import { env } from "$env/dynamic/private";
            export async function load({ fetch }) {
                return fetch(`/api/notes?size=${env.SIZE ?? 10}`); // => GET /api/notes
            }
            export const actions = { save: async () => {} };
        """,
        "src/routes/api/notes/+server.ts": "export const GET = () => {};",
    }
    assert entries(repo, files) == {
        "GET /notes/{id} -> load [handle]",
        "POST /notes/{id} -> actions.save [handle]",
        "GET /api/notes -> GET [handle]",
    }
    assert settings(repo, files) == {"TOKEN", "SIZE=10"}
    check_requests(repo, files)


def test_nuxt(repo):
    handler = "export default defineEventHandler(() => { work(); });"
    files = {
        "nuxt.config.ts": "export default defineNuxtConfig({});",
        "server/api/todos/index.post.ts": handler,
        "server/api/todos/[id].ts": handler,
        "server/routes/feed.xml.get.ts": handler,
        "server/middleware/session.ts": handler,
        "server/utils/db.ts": handler,
        "app/pages/todos/[id].vue": """
            <script setup>
            definePageMeta({ middleware: "auth" });
            useFetch(() => `/api/todos/${id}`); // => ANY /api/todos/{id}
            $fetch("/api/todos", { method: "POST" }); // => POST /api/todos
            </script>
        """,
    }
    assert entries(repo, files) == {
        "POST /api/todos -> <inline> [session]",
        "ANY /api/todos/{id} -> <inline> [session]",
        "GET /feed.xml -> <inline> [session]",
        "GET /todos/{id} -> <module> [auth]",
    }
    check_requests(repo, files)
