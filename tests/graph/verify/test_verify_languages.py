"""What `verify` tells of changes in the other languages."""

from verify_support import check


def test_typescript(repo):
    shop = """
        export const «LIMIT→MOST» = 3;
        export function pay(a: number«→, b: number») {}
        export function soft(a: number«→, b?: number») {}
        export function fewer(a: number«, b: number→») {}
        «export →»function hidden() {}
        export default function main(«→a: number») {}
        export enum Colour { Red, «Blue→Navy» }
        export interface Options { «size→width»: number }
        export type «Id→Key» = string;
        export interface Store { get(): void; «→put(): void; maybe?(): void» }
        export class Order { constructor(«→a: number») {} «save→store»() {} }
        «class Response {}→»
        new Response();
    """
    user = """
        import start, { pay, soft, fewer, Colour, Options, Store, Order } from "./shop";
        import { LIMIT } from "./shop"; // broken
        import { hidden } from "./shop"; // broken
        import type { Id } from "./shop"; // broken
        import "./old"; // broken
        pay(1); // broken
        // @ts-expect-error
        pay(1);
        soft(1);
        fewer(1, 2); // broken
        start(); // broken
        const most = LIMIT; // broken
        const colour = Colour.Blue; // broken
        function f(options: Options, order: Order) {
          order.save(); // broken
          return options.size; // broken
        }
        class Disk implements Store { get() {} } // broken
        abstract class Half implements Store { get() {} }
        class Memory implements Store { get() {} put = () => {} }
        class Big extends Order { constructor() { super(); } } // broken
    """
    check(repo, {"shop.ts": shop, "user.ts": user, "old.ts": "export {}"}, {"old.ts": None})


def test_typescript_literals_that_lack_a_new_field(repo):
    types = """
        export interface Base { a: number; «→b: number; c?: number» }
        export interface Order extends Base {}
        export type Props = { «→title: string; children: string» };
        export function pay(order: Order) {}
        export function patch(order: Partial<Order>) {}
        export function Card(props: Props) {}
        export class Box<T> { put(«→value: T») {} }
    """
    user = """
        import { Box, Card, Order, patch, pay } from "./types";
        pay({ a: 1 }); // broken
        pay({ a: 1«→, b: 2» });
        patch({ a: 1 });
        const one: Order = { a: 1 }; // broken
        const cast = { a: 1 } as Order;
        pay({ ...one, a: 1 });
        function make(): Order { return { a: 1 }; } // broken
        const card = <Card />; // broken
        const full = <Card «→title="a"»>text</Card>;
        const spread = <Card {...one} />;
        «→function Plain() {}»
        «→const plain = <Plain />;»
        new Box<void>().put();
    """
    check(repo, {"types.ts": types, "user.tsx": user})


def test_javascript_calls_are_lenient(repo):
    shop = """
        function pay(a«→, b») {}
        function «ship→send»() {}
        module.exports = { pay, «ship→send» };
    """
    user = """
        const shop = require("./shop");
        require("./old"); // broken
        shop.pay(1);
        shop.ship(); // broken
    """
    check(repo, {"shop.js": shop, "user.js": user, "old.js": "let a"}, {"old.js": None})


def test_go(repo):
    shop = """
        package shop
        const «Limit→Most» = 3
        type Order struct { «Total→Amount» int }
        func (o *Order) «Save→Keep»() {}
        func Pay(a int«→, b int») {}
        func Log(a int«→, more ...int») {}
        func «helper→aid»() {}
        «func min(a, b int) int { return a }→»
        type Store interface {
            Fetch() int
            «→Put(a int)»
        }
    """
    beside = """
        package shop
        func pair() (int, int) { return 1, min(1, 2) }
        func f() {
            helper() // broken
        }
    """
    user = """
        package main
        import (
            "example.com/x/shop"
            "example.com/x/old" // broken
        )
        type Disk struct{} // broken
        func (d *Disk) Fetch() int { return 0 }
        func open() (shop.Store, error) { return &Disk{}, nil }
        type Chance struct{} // note
        func (c Chance) Fetch() int { return 0 }
        type Wrapped struct{ shop.Store }
        func (w Wrapped) Fetch() int { return 0 }
        func main() {
            o := shop.Order{Total: 1} // broken
            o.Save() // broken
            shop.Pay(1) // broken
            shop.Log(shop.Limit) // broken
            shop.Log(1)
            old.F() // broken
        }
    """
    files = {"go.mod": "module example.com/x", "shop/a.go": shop, "shop/b.go": beside}
    files |= {"main.go": user, "old/a.go": "package old\nfunc F() {}"}
    check(repo, files, {"old/a.go": None})


def test_java(repo):
    files = {
        "a/Order.java": """
            package a;
            public class Order {
                public static int «LIMIT→MOST» = 3;
                public Order(«→int a») {}
                public void «save→keep»() {}
                public void pay(int a) {}
                «public void pay(int a, int b) {}→»
                public void log(int a«→, int b») {}
                «→public void log(int a) {}»
                «public String toString() { return ""; }→»
            }
        """,
        "a/Bean.java": """
            package a;
            «→@lombok.Getter» public class Bean { int size; «public int getSize() { return 0; }→» }
        """,
        "a/Point.java": "package a; public record Point(int x«→, int y») {}",
        "a/Old.java": "package a; public class Old {}",
        "a/Near.java": "package a;\nclass Near { Old old; } // broken",
        "a/Store.java": """
            package a;
            public interface Store { void get(); «→void put(); default void soft() {}» }
        """,
        "b/User.java": """
            package b;
            import a.*;
            import a.Old; // broken
            class User implements Store { // broken
                public void get() {}
                void f(Order order, Bean bean) {
                    new Order(); // broken
                    new Point(1); // broken
                    order.save(); // broken
                    order.pay(1, 2); // broken
                    order.pay(Order.LIMIT); // broken
                    order.log(1);
                    order.toString();
                    bean.getSize(); // note
                }
            }
            abstract class Half implements Store { public void get() {} }
        """,
    }
    check(repo, files, {"a/Old.java": None})


def test_kotlin(repo):
    shop = """
        package shop
        data class Order(val a: Int«→, val b: Int») {
            fun «save→keep»() {}
        }
        fun pay(«fast→quick»: Boolean = true) {}
        fun each(«→n: Int = 0, »f: () -> Unit) {}
        fun «ship→send»() {}
        interface Store {
            fun get()
            «→fun put()»
        }
    """
    user = """
        package shop
        fun f(order: Order) {
            Order(1) // broken
            order.save() // broken
            pay(fast = false) // broken
            each { }
            ship() // broken
        }
        class Disk : Store { // broken
            override fun get() {}
        }
        class Wrapped(s: Store) : Store by s {
            override fun get() {}
        }
    """
    check(repo, {"Shop.kt": shop, "User.kt": user})


def test_csharp(repo):
    shop = """
        namespace Shop;
        public record Point(int X«→, int Y»);
        public class Order {
            public int «Total→Amount» { get; set; }
            public void Pay(int a«→, int b») {}
            public void Log(int a«→, int b = 0») {}
        }
        public class «Old→New» {}
        public interface IStore { void Get(); «→void Put();» }
    """
    user = """
        using System;
        using Shop;
        class User : IStore { // broken
            public void Get() {}
            void F(Order order) {
                new Point(1); // broken
                order.Pay(1); // broken
                order.Log(order.Total); // broken
                order.Log(1);
                new Old(); // broken
            }
        }
        class Own : IStore { public void Get() {} void IStore.Put() {} }
    """
    check(repo, {"Shop.cs": shop, "User.cs": user})


def test_rust(repo):
    shop = """
        #[derive(Clone)]
        pub struct Order { pub a: u8, «→pub b: u8» }
        impl Order {
            pub fn «settle→close»(&self) {}
            pub fn pay(&self, «→a: u8») {}
        }
        pub enum Colour { Red, «Blue→Navy» }
        pub fn «ship→send»() {}
        pub trait Store { fn get(&self); «→fn put(&self); fn soft(&self) {}» }
    """
    main = """
        mod shop;
        use shop::{Colour, Order, Store};
        use shop::ship; // broken
        fn f(order: Order) {
            let a = Order { a: 1 }; // broken
            let b = Order { a: 1, ..order };
            order.settle(); // broken
            order.pay(); // broken
            let c = Colour::Blue; // broken
            ship(); // broken
        }
        struct Disk;
        impl Store for Disk { fn get(&self) {} } // broken
    """
    check(repo, {"Cargo.toml": '[package]\nname = "x"', "src/shop.rs": shop, "src/main.rs": main})


def test_ruby(repo):
    shop = """
        class Order
          «LIMIT→MOST» = 3
          def initialize(a«→, b»); end
          def «settle→close»; end
          def pay(«fast→quick»: true); end
          def log(«a: 1→options = {}»); end
          def each_line(«→a = 1»); yield; end
          def each_part(«→a»); yield; end
        end
    """
    user = """
        require_relative "old" # broken
        order = Order.new(1) # broken
        order.settle # broken
        order.pay(fast: false) # broken
        order.log(a: 1)
        order.each_line { 1 }
        order.each_part { 1 } # broken
        puts Order::LIMIT # broken
    """
    check(repo, {"order.rb": shop, "user.rb": user, "old.rb": "1"}, {"old.rb": None})


def test_php(repo):
    shop = """
        <?php
        namespace Shop;
        class Order {
            const «LIMIT→MOST» = 3;
            function «settle→close»() {}
            function pay($a«→, $b») {}
            function log($a«, $b→») {}
        }
        class «Old→Fresh» {}
        interface Store { function get(); «→function put();» }
    """
    user = """
        <?php
        use Shop\\Order;
        function f(Order $order) {
            $order->settle(); // broken
            $order->pay(1); // broken
            $order->log(1, 2);
            echo Order::LIMIT; // broken
            new \\Shop\\Old(); // broken
        }
        class Disk implements \\Shop\\Store { function get() {} } // broken
    """
    check(repo, {"shop.php": shop, "user.php": user})


def test_swift(repo):
    shop = """
        class Order {
            func «settle→close»() {}
            func pay(«fast→quick»: Bool) {}
            func log(a: Int«→, b: Int = 0») {}
        }
        protocol Store {
            func get()
            «→func put()»
            «→func soft()»
        }
        «→extension Store { func soft() {} }»
    """
    user = """
        func f(order: Order) {
            order.settle() // broken
            order.pay(fast: true) // broken
            order.log(a: 1)
        }
        struct Disk: Store { func get() {} } // broken
    """
    found = check(repo, {"Shop.swift": shop, "User.swift": user})
    assert len(found.broken) == 3


def test_c_and_cpp(repo):
    header = """
        void pay(int a«→, int b»);
        void «ship→send_off»(void);
        struct Order { int «total→amount»; };
        class Store { public: virtual void get() = 0; «→virtual void put() = 0;» };
    """
    body = """
        #include "shop.hpp"
        void pay(int a«→, int b») {}
        void «ship→send_off»(void) {}
    """
    user = """
        #include "shop.hpp"
        class Disk : public Store { public: void get() {} }; // broken
        int f(Order order) {
            pay(1); // broken
            ship(); // broken
            return order.total; // broken
        }
    """
    check(repo, {"shop.hpp": header, "shop.cpp": body, "user.cpp": user})
