"""The HTTP clients of JavaScript."""

import pytest

from framework_support import check_requests

SERVER = """
    import express from "express";
    export const app = express();
    app.get("/api/orders", () => {});
    app.post("/api/orders", () => {});
    app.get("/orders", () => {});
    app.get("/api/orders/:id", () => {});
    app.delete("/api/orders/:id", () => {});
"""
CLIENTS = {
    "fetch.ts": """
        interface Options { path: string; method?: string }
        function plain(path: string, method: string = "GET") {
            return fetch(`/api${path}`, { method });
        }
        function init(path: string, options: RequestInit = {}) { fetch(path, { ...options }); }
        function taken({ path, method = "GET" }: Options) { return fetch(path, { method }); }
        function urlOf(id: string): string { return `/api/orders/${id}`; }
        plain("/orders"); // => GET /api/orders
        plain("/orders", "POST"); // => POST /api/orders
        init("/api/orders"); // => GET /api/orders
        init("/api/orders", { method: "POST" }); // => POST /api/orders
        taken({ path: "/api/orders" }); // => GET /api/orders
        taken({ path: "/api/orders", method: "POST" }); // => POST /api/orders
        fetch(urlOf(id)); // => GET /api/orders/{id}
        fetch(new Request("/api/orders", { method: "POST" })); // => POST /api/orders
        fetch(new URL("orders", "http://localhost/api/")); // => GET /api/orders
        fetch(new URL("/api/orders", "https://shop.example.com"));
    """,
    "axios.ts": """
        import axios, { AxiosRequestConfig } from "axios";
        const api = axios.create({ baseURL: "/api" });
        const other = axios.create({ baseURL: "https://a.example" });
        const late = axios.create();
        late.defaults.baseURL = "/api/orders";
        function send(config: AxiosRequestConfig) { return api(config); }
        api.post("/orders", { url: "/no" }); // => POST /api/orders
        late.delete(`/${id}`); // => DELETE /api/orders/{id}
        axios("/api/orders"); // => GET /api/orders
        axios.request({ url: "/api/orders", method: "post" }); // => POST /api/orders
        send({ url: `/orders/${id}`, method: "DELETE" }); // => DELETE /api/orders/{id}
        other.get("/api/orders");
        new Map().get("/api/orders");
    """,
    "small.ts": """
        import ky from "ky";
        import got from "got";
        import { ofetch } from "ofetch";
        import agent from "superagent";
        import $ from "jquery";
        import createClient from "openapi-fetch";
        const api = ky.create({ prefixUrl: "/api" }), typed = createClient({ baseUrl: "/api" });
        api.extend({}).post("orders"); // => POST /api/orders
        got("http://localhost/api/orders"); // => GET /api/orders
        ofetch.create({ baseURL: "/api" })("/orders", { method: "POST" }); // => POST /api/orders
        ofetch("/api/orders"); // => GET /api/orders
        agent.del("/api/orders/1"); // => DELETE /api/orders/{id}
        agent("POST", "/api/orders"); // => POST /api/orders
        $.ajax({ url: "/api/orders", type: "POST" }); // => POST /api/orders
        $.getJSON("/api/orders"); // => GET /api/orders
        typed.GET("/orders/{id}"); // => GET /api/orders/{id}
    """,
    "angular.ts": """
        import { inject } from "@angular/core";
        import { HttpClient } from "@angular/common/http";
        export class Orders {
            http = inject(HttpClient);
            private url = "/api/orders";
            constructor(private old: HttpClient) {}
            list() { return this.http.get(this.url); } // => GET /api/orders
            add() { return this.old.request("post", this.url); } // => POST /api/orders
        }
    """,
    "injected.ts": """
        import { inject } from "@angular/core";
        import { HttpClient } from "@angular/common/http";
        class Api {
            http = inject(HttpClient);
            get(path: string) { return this.http.get(`/api${path}`); }
        }
        class Page {
            api = inject(Api);
            load() { this.api.get("/orders"); } // => GET /api/orders
        }
    """,
    "react.ts": """
        import { useCallback } from "react";
        const whole = (url: string) => (url.startsWith("http") ? url : `/api${url}`);
        function useApi() {
            return { get: useCallback((url: string) => fetch(whole(url)), []) };
        }
        function Page() {
            const { get } = useApi();
            get("/orders"); // => GET /api/orders
        }
    """,
    "hooks.ts": """
        import useSWR from "swr";
        import { createApi, fetchBaseQuery } from "@reduxjs/toolkit/query/react";
        const fetcher = (path) => fetch(`/api${path}`);
        useSWR(id ? `/orders/${id}` : null, fetcher); // => GET /api/orders/{id}
        useSWR("/api/orders"); // => GET /api/orders
        useSWR("orders", () => cached());
        const baseQuery = fetchBaseQuery({ baseUrl: "/api" });
        const api = createApi({ baseQuery, endpoints: () => ({}) });
        api.injectEndpoints({ endpoints: (build) => ({
            one: build.query({ query: (id) => `orders/${id}` }), // => GET /api/orders/{id}
            add: build.mutation({
                query: () => ({ url: "orders", method: "POST" }), // => POST /api/orders
            }),
        }) });
    """,
    "client/sdk.gen.ts": """
        import { client, OpenAPI, request as __request } from "./core";
        export const one = (options) =>
            (options.client ?? client).get({ // => GET /api/orders/{id}
                url: "/api/orders/{id}", ...options,
            });
        export const add = () =>
            __request(OpenAPI, { method: "POST", url: "/api/orders" }); // => POST /api/orders
    """,
    "swagger/Api.ts": """
        import { HttpClient, RequestParams } from "./http-client";
        export class Api extends HttpClient {
            add = (params: RequestParams = {}) =>
                this.request({ path: `/api/orders`, method: "POST" }); // => POST /api/orders
        }
    """,
    "orval.ts": """
        import Axios, { AxiosRequestConfig } from "axios";
        const instance = Axios.create({ baseURL: "/api" });
        const custom = <T>(config: AxiosRequestConfig, options?: AxiosRequestConfig): Promise<T> =>
            instance({ ...config, ...options }).then(({ data }) => data);
        const add = () => custom({ url: `/orders`, method: "POST" }); // => POST /api/orders
        const getOneUrl = (id: string) => { return `/api/orders/${id}`; };
        const one = async (id: string, options?: RequestInit) =>
            fetch(getOneUrl(id), { ...options, method: "GET" }); // => GET /api/orders/{id}
    """,
    "apis/OrdersApi.ts": """
        import * as runtime from "../runtime";
        import { DUMMY_BASE_URL } from "../common";
        export class OrdersApi extends runtime.BaseAPI {
            async oneRaw(id) { // => GET /api/orders/{id}
                const path = `/api/orders/{id}`.replace(`{${"id"}}`, id);
                return this.request({ path, method: "GET", headers: {} });
            }
        }
        export function add() {
            const localVarPath = `/api/orders`;
            const localVarUrlObj = new URL(localVarPath, DUMMY_BASE_URL); // => POST /api/orders
            const localVarRequestOptions = { method: "POST" };
        }
    """,
    "orders.cy.ts": """
        import request from "supertest";
        import { test } from "@playwright/test";
        import { app } from "./server.js";
        request(app).post("/api/orders").send({}); // => POST /api/orders
        request.agent(app).get("/api/orders"); // => GET /api/orders
        test("a", async ({ request, page }) => {
            await request.get("/api/orders"); // => GET /api/orders
            await page.request.delete("/api/orders/1"); // => DELETE /api/orders/{id}
        });
        cy.request("POST", "/api/orders"); // => POST /api/orders
        cy.request({ url: "/api/orders" }); // => GET /api/orders
        cy.intercept("/api/orders");
    """,
}


@pytest.mark.parametrize("path", CLIENTS)
def test_requests(repo, path):
    check_requests(repo, {"server.js": SERVER, path: CLIENTS[path]})


def test_a_client_in_a_field_is_called_as_it_is(repo):
    code = """
    import express from "express";
    import ky from "ky";
    express().post("/api/orders", () => 1).get("/api/orders", () => 1);
    class Http {
      private sender: ReturnType<typeof ky.create>;
      constructor() { this.sender = ky.create({ prefixUrl: "/api" }); }
      request(method: string, url: string) { return this.sender(url, { method }); }
      post(url: string) { return this.request("post", url); }
    }
    new Http().post("orders"); // => POST /api/orders
    """
    check_requests(repo, {"app.ts": code})
