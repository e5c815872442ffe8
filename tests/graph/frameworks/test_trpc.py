from framework_support import check_requests, entries
from graph_support import check

BASE = """
import { initTRPC } from "@trpc/server";
const t = initTRPC.context<{}>().create();
export const { router, mergeRouters, createCallerFactory } = t;
export const logged = t.middleware(({ next }) => next());
export const open = t.procedure;
export const signedIn = open.use(({ next }) => next());
"""
ORDERS = """
import { router, open, signedIn, logged } from "./base";
function count() { return 1; }
export const orders = router({
  list: open.query(count),
  drop: signedIn.input(String).use(logged).mutation(async () => count()),
  notes: { add: open.mutation(() => count()) },
});
"""
ROOT = """
import { lazy } from "@trpc/server";
import { router, mergeRouters, open } from "./base";
import { orders } from "./orders";
const health = router({ ping: open.query(() => 1) });
export const app = mergeRouters(
  health,
  router({
    orders,
    admin: mergeRouters(router({ watch: open.subscription(() => 1) })),
    late: lazy(() => import("./late")),
  }),
);
"""
LATE = """
import { router, open } from "./base";
export const later = router({ get: open.query(() => 1) });
"""
SERVER = {"base.ts": BASE, "orders.ts": ORDERS, "root.ts": ROOT, "late.ts": LATE}


def test_procedures_go_by_the_names_of_their_routers(repo):
    assert entries(repo, SERVER) == {
        "rpc ping -> <inline>",
        "rpc orders.list -> count",
        "rpc orders.drop -> <inline> [signedIn, logged]",
        "rpc orders.notes.add -> <inline>",
        "rpc admin.watch -> <inline>",
        "rpc late.get -> <inline>",
    }


def test_each_kind_of_client_requests_procedures(repo):
    client = """
    import { cache } from "react";
    import { createTRPCClient } from "@trpc/client";
    import { createTRPCReact } from "@trpc/react-query";
    import { createServerSideHelpers } from "@trpc/react-query/server";
    import { createTRPCContext } from "@trpc/tanstack-react-query";
    import { createCallerFactory } from "./base";
    import { app } from "./root";
    const api = createTRPCReact<typeof app>();
    const plain = createTRPCClient<typeof app>({});
    const { useTRPC } = createTRPCContext<typeof app>();
    const helpers = cache(async () => createServerSideHelpers({ router: app }));
    const createCaller = createCallerFactory(app);
    export async function page() {
      api.orders.drop.useMutation(); // => orders.drop
      api.orders.lacking.useQuery();
      api.useUtils().orders.list.invalidate();
      api.useUtils().client.orders.list.query(); // => orders.list
      plain.orders.notes.add.mutate(); // => orders.notes.add
      const trpc = useTRPC();
      trpc.ping.queryOptions(); // => ping
      (await helpers()).orders.list.prefetch(); // => orders.list
      const caller = createCaller({});
      await caller.orders.drop("a"); // => orders.drop
      app.createCaller({}).ping(); // => ping
    }
    """
    check_requests(repo, SERVER | {"client.ts": client})


def test_namesakes_are_neither_routers_nor_clients(repo):
    other = """
    import { router, procedure, client } from "elsewhere";
    export const fake = router({ fake: procedure.query(() => 1) });
    client.orders.list.useQuery();
    client.orders.list();
    """
    check_requests(repo, SERVER | {"other.ts": other})
    assert not [each for each in entries(repo, SERVER) if "fake" in each]


def test_a_client_asks_the_nearest_of_two_applications(repo):
    client = """
    import { createTRPCClient } from "@trpc/client";
    createTRPCClient({}).orders.list.query(); // -> shop/orders.ts:@count
    """
    files = {f"{app}/{name}": text for app in ("shop", "blog") for name, text in SERVER.items()}
    check(repo, files | {"shop/client.ts": client}, ("framework",))
