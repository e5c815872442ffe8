"""The RPCs of .proto files, with and without the code that is generated from them."""

import pytest

from framework_support import check_requests, entries
from graph_support import graph_of

PROTO = {
    "proto/shop/v1/orders.proto": """
        syntax = "proto3";
        package shop.v1;
        /* service Gone { rpc Place(A) returns (A); } */
        service Orders {
          // Places one.
          rpc Place(Order) returns (Order) {
            option (google.api.http) = {
              post: "/v1/{parent=shops/*}/orders" body: "*"
              additional_bindings { put: "/v1/orders/{order.id}:place" }
            };
          }
          rpc ListAll (Order) returns (stream Order);
        }
        message Order {
          option deprecated = true;
          string id = 1 [(rules) = {a: "}", b: [1]}];
          oneof pay { map<string, Line> lines = 2; }
          message Line { repeated shop.v1.Order of = 1; }
          enum State { NEW = 0; }
          reserved 3;
        }
    """
}
RPC = "rpc shop.v1.Orders/Place -> "
GO_CODE = """
    package shopv1
    type OrdersClient interface { Place() }
    type ordersClient struct{}
    func (c *ordersClient) Place() {}
    func NewOrdersClient(conn any) OrdersClient { return &ordersClient{} }
    type UnimplementedOrdersServer struct{}
    func (UnimplementedOrdersServer) ListAll() {}
    func RegisterOrdersServer(s any, srv any) {}
    func RegisterOrdersHandlerFromEndpoint(a, b, c any) {}
"""
PYTHON_CODE = """
    class OrdersStub:
        def __init__(self, channel):
            self.Place = channel.unary_unary("/shop.v1.Orders/Place")
    class OrdersServicer:
        def ListAll(self): ...
"""
JAVA_CODE = """
    package shop.v1;
    public class OrdersGrpc {
        public static OrdersBlockingStub newBlockingStub(Object c) { return null; }
        public static class OrdersBlockingStub extends io.grpc.stub.AbstractStub {
            public void place() {}
        }
        public static class OrdersImplBase { public void listAll() {} }
    }
"""
committed = pytest.mark.parametrize("is_committed", [True, False])


def test_the_symbols_of_a_proto_file(repo):
    with graph_of(repo, PROTO) as graph:
        symbols = graph.outline(*PROTO).symbols
    assert " ".join(each.name for each in symbols) == (
        "Orders Orders.Place Orders.ListAll Order Order.id Order.lines Order.Line Order.Line.of"
        " Order.State Order.State.NEW"
    )
    assert (symbols[1].doc, symbols[1].end - symbols[1].start) == ("Places one.", 5)


@committed
def test_go_with_a_gateway(repo, is_committed):
    files = {
        "go.mod": "module example.com/shop\n",
        "main.go": """
            package main
            import pb "example.com/shop/gen/shop/v1"
            type server struct{ pb.UnimplementedOrdersServer }
            func (s *server) Place() {}
            type spare struct{ pb.UnimplementedOrdersServer }
            func (s *spare) Place() {}
            type app struct{ orders pb.OrdersClient }
            type OrdersClient struct{}
            func (OrdersClient) Place() {}
            func main(a app, own OrdersClient) {
                pb.RegisterOrdersServer(nil, &server{})
                pb.RegisterOrdersHandlerFromEndpoint(nil, nil, "")
                pb.NewOrdersClient(nil).Place() // => shop.v1.Orders/Place
                a.orders.Place() // => shop.v1.Orders/Place
                own.Place()
            }
        """,
    } | ({"gen/shop/v1/orders_grpc.pb.go": GO_CODE} if is_committed else {})
    assert entries(repo, PROTO | files) == {
        f"{RPC}server.Place",
        "POST /v1/shops/{shop}/orders -> server.Place",
        "PUT /v1/orders/{id}:place -> server.Place",
    }
    check_requests(repo, files)


@committed
@pytest.mark.parametrize("source", ["import", "from . import", "from app import"])
def test_python(repo, is_committed, source):
    files = {
        "app/__init__.py": "",
        "app/main.py": f"""
            {source} orders_pb2_grpc
            class Server(orders_pb2_grpc.OrdersServicer):
                def Place(self): ...
            def buy(channel):
                stub = orders_pb2_grpc.OrdersStub(channel)
                stub.Place()  # => shop.v1.Orders/Place
                channel.Place()
        """,
    } | ({"app/orders_pb2_grpc.py": PYTHON_CODE} if is_committed else {})
    assert entries(repo, PROTO | files) == {f"{RPC}Server.Place"}
    check_requests(repo, files)


@committed
def test_java(repo, is_committed):
    files = {
        "app/Server.java": """
            package app;
            import shop.v1.OrdersGrpc;
            class Server extends OrdersGrpc.OrdersImplBase {
                private OrdersGrpc.OrdersBlockingStub stub;
                public void place() {}
                void buy() {
                    stub.place(); // => shop.v1.Orders/Place
                    OrdersGrpc.newBlockingStub(null)
                        .withWaitForReady().place(); // => shop.v1.Orders/Place
                    this.place();
                }
            }
        """
    } | ({"shop/v1/OrdersGrpc.java": JAVA_CODE} if is_committed else {})
    assert entries(repo, PROTO | files) == {f"{RPC}Server.place"}
    check_requests(repo, files)


def test_csharp(repo):
    code = """
        using Shop.V1;
        class Server : Orders.OrdersBase {
            public override void Place() {}
            async void Buy(Orders.OrdersClient given) {
                var made = new Orders.OrdersClient(null);
                await made.PlaceAsync(); // => shop.v1.Orders/Place
                given.Place(); // => shop.v1.Orders/Place
            }
        }
    """
    assert entries(repo, PROTO | {"Server.cs": code}) == {f"{RPC}Server.Place"}
    check_requests(repo, {"Server.cs": code})


def test_node_with_a_loaded_definition(repo):
    code = """
        const grpc = require("@grpc/grpc-js");
        const shop = grpc.loadPackageDefinition(load()).shop.v1;
        function place() {}
        function listAll() {}
        new grpc.Server().addService(shop.Orders.service, { place, ListAll: listAll.bind(this) });
        const client = new shop.Orders("localhost:1");
        client.place({}); // => shop.v1.Orders/Place
    """
    assert entries(repo, PROTO | {"a.js": code}) == {
        f"{RPC}place",
        "rpc shop.v1.Orders/ListAll -> listAll",
    }
    check_requests(repo, {"a.js": code})


@committed
def test_connect_and_the_version_that_is_imported(repo, is_committed):
    generated = """
        import { serviceDesc } from "@bufbuild/protobuf/codegenv2";
        export const Orders = serviceDesc(file, 0);
    """
    files = {
        "proto/shop/v2/orders.proto": "package shop.v2; service Orders{rpc Place(A) returns(A);}",
        "a.ts": """
            import { type Client, createClient } from "@connectrpc/connect";
            import { Orders } from "./gen/shop/v2/orders_pb";
            function place() {}
            export default (router) => router.service(Orders, { place });
            const client = createClient(Orders, transport);
            client.place({}); // => shop.v2.Orders/Place
            function buy(given: Client<typeof Orders>) {
                given.place({}); // => shop.v2.Orders/Place
            }
        """,
    } | ({"gen/shop/v2/orders_pb.ts": generated} if is_committed else {})
    assert entries(repo, PROTO | files) == {"rpc shop.v2.Orders/Place -> place"}
    check_requests(repo, files)


def test_nestjs(repo):
    code = """
        import { ClientGrpc, GrpcMethod } from "@nestjs/microservices";
        interface Remote { place(): void }
        class Controller {
            private remote: Remote;
            constructor(private client: ClientGrpc) {}
            onModuleInit() { this.remote = this.client.getService<Remote>("Orders"); }
            @GrpcMethod("Orders") place() {}
            buy() { this.remote.place(); } // => shop.v1.Orders/Place
        }
    """
    assert entries(repo, PROTO | {"a.ts": code}) == {f"{RPC}Controller.place"}
    check_requests(repo, {"a.ts": code})


def test_a_service_that_only_a_test_serves_is_no_entry(repo):
    code = "import a_pb2_grpc\nclass Fake(a_pb2_grpc.OrdersServicer):\n  def Place(self): ..."
    assert entries(repo, PROTO | {"tests/test_a.py": code}) == set()
