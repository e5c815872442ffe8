"""A line ends in its mark: `# -> @target` for an edge, `# => GET /a` for a request."""

import pytest

from framework_support import check_requests, services
from graph_support import check, graph_of, symbols
from trimmrog.graph import languages

USES = ("framework", "call", "link")


def rendered(repo, files):
    """The edges that end at templates, as "views.py:3 index.html", with the last folder."""
    with graph_of(repo, files) as graph:
        return {
            f"{path.rpartition('/')[2]}:{edge.line} {'/'.join(target.split('/')[-2:])}"
            + "?" * edge.likely
            for path in graph.files
            for target, edges in graph.outgoing(path).items()
            for edge in edges
            if languages.LANGUAGES[graph.files[target].language].is_template and not edge.target
        }


def pages(folder, names, text="{{ title }}"):
    return {f"{folder}/{name}": text for name in names.split()}


# Django and Jinja


def test_what_django_renders(repo):
    views = """\
        from django.shortcuts import render
        from django.template import loader
        from django.template.response import TemplateResponse
        from django.views import generic
        from shop.models import Order
        from other import render as paint

        def one(request): return render(request, "shop/one.html")
        def two(request): return TemplateResponse(request, ["shop/two.html", "missing.html"])
        def mail(name): return loader.render_to_string(f"mail/{name}.txt")
        def pay(): mail("paid")
        def not_ours(request): return paint(request, "shop/one.html")
        def of_a_library(request): return render(request, "one.html")
        class Orders(generic.ListView):
            model = Order
        class Edit(generic.UpdateView):
            queryset = Order.objects.all()
        class Named(generic.ListView):
            model = Order
            template_name = "shop/one.html"
        about = generic.TemplateView.as_view(template_name="shop/two.html")
        from django.contrib.auth.views import LoginView
        login = LoginView.as_view()
    """
    files = {
        "shop/views.py": views,
        "shop/models.py": "from django.db import models\nclass Order(models.Model): ...",
        **pages("shop/templates/shop", "one.html two.html order_list.html order_form.html"),
        **pages("templates", "mail/paid.txt mail/sent.txt registration/login.html"),
    }
    assert rendered(repo, files) == {
        "views.py:8 shop/one.html",
        "views.py:9 shop/two.html",
        "views.py:11 mail/paid.txt",
        "views.py:14 shop/order_list.html",
        "views.py:16 shop/order_form.html",
        "views.py:20 shop/one.html",
        "views.py:21 shop/two.html",
        "views.py:23 registration/login.html",
    }


def test_templates_that_name_each_other(repo):
    page = """\
        {% extends "base.html" %}
        {%- include ['./row.html', "none.html"] ignore missing %}
        {% include "shop/" + kind + "base.html" %}{% include "x.html" with a="base.html" %}
        {# {% include "base.html" %} #}{% comment %}{% include "base.html" %}{% endcomment %}
        {% raw %}{% include "base.html" %}{% endraw %}
        {% include "base.html" if kind == "shop/row.html" else other %}
    """
    files = {
        "templates/shop/page.html": page,
        "templates/admin/base.html": '{% extends "admin/base.html" %}',
        **pages("templates", "base.html shop/row.html"),
    }
    assert rendered(repo, files) == {
        "page.html:1 templates/base.html",
        "page.html:2 shop/row.html",
        "page.html:6 templates/base.html",
    }


def test_djangos_tags_and_filters_need_loading(repo):
    tags = """\
        from django import template
        register = template.Library()
        @register.filter
        def money(n): ...
        @register.filter(name="short")
        def shorten(n): ...
        @register.simple_tag
        def today(): ...
        @register.inclusion_tag("cart.html")  # -> @<module>
        def cart(): ...
        def bold(n): ...
        register.filter("b", bold)
    """
    page = """\
        {{ total|money }}
        {% load static extras %}
        {{ total|money|short:"a|b" }}  # -> @money, @shorten
        {% today %}{% cart %}{{ today }}  # -> @today, @cart
        {% if name|b %}{{ name|shorten }}{% endif %}  # -> @bold
    """
    files = {
        "shop/templatetags/extras.py": tags,
        "shop/templates/page.html": page,
        "shop/templates/cart.html": "{% load b from extras %}{{ a|money|b }}  # -> @bold",
    }
    check(repo, files, ("framework",))


def test_a_variable_that_is_named_like_a_model(repo):
    files = {
        "shop/models.py": """\
            from django.db.models import Model
            class Order(Model):
                def total(self): ...
        """,
        "shop/templates/page.html": "{{ order.total }}\n{{ cart.total }}",
    }
    with graph_of(repo, files) as graph:
        (edge,) = graph.outgoing("shop/templates/page.html")["shop/models.py"]
    assert (edge.line, edge.target, edge.likely) == (1, "Order.total", True)


def test_djangos_links_and_forms(repo):
    urls = """\
        from django.urls import path
        from django.views.decorators.http import require_GET, require_POST
        @require_GET
        def show(request): ...
        @require_POST
        def pay(request): ...
        urlpatterns = [path("orders/<int:id>/", show, name="order"), path("pay/", pay, name="pay")]
    """
    page = """\
        <a href="{% url "order" 1 %}">  # => GET /orders/{id}/
        <A class="{% if a > 1 %}x{% endif %}" HREF='/orders/{{ id }}/?a=1'>  # => GET /orders/{id}/
        <form method=post
          action="{% url 'pay' %}">  # => POST /pay/
        <button hx-post="/pay/">  # => POST /pay/
        {% url 'pay' as target %}  # => POST /pay/
        <a href="/pay/"> <a href="orders/1/"> <a href="https://example.com/orders/1/">
        <!-- <a href="/orders/1/"> --> <link href="/orders/1/"> <a href="/{{ any }}/1/">
    """
    files = {"settings.py": 'ROOT_URLCONF = "urls"', "urls.py": urls, "templates/a.html": page}
    check_requests(repo, files)
    assert services(repo, {}) == set()


FLASK = """\
    from flask import Blueprint, Flask, render_template
    import jinja2
    app = Flask(__name__)
    shop = Blueprint("shop", __name__)
    @shop.get("/")
    def home(): return render_template("page.html")  # -> @<module>
    app.register_blueprint(shop)
    @app.template_filter("money")
    def as_money(n): ...
    @shop.app_template_global()
    def now(): ...
    def is_due(n): ...
    def icon(): ...
    def me(): ...
    app.jinja_env.tests["due"] = is_due
    app.jinja_env.globals.update(icon=icon)
    @app.context_processor
    def context(): return {"user": me}
    jinja2.Environment(loader=jinja2.FileSystemLoader("conf")).get_template("a.j2")  # -> @<module>
"""


def test_jinjas_helpers_and_macros(repo):
    page = """\
        {% import "forms.html" as forms %}  # -> @<module>
        {% from "forms.html" import label as caption with context %}  # -> @<module>
        {{ forms.field(now()) }}{{ caption() }}  # -> @field, @now, @label
        {% if a is not due %}{{ a | money }}{% endif %}  # -> @is_due, @as_money
        {{ icon("money") }}{{ user() }}{{ a.now() }}  # -> @icon, @me
        <a href="{{ url_for('shop.home') }}">  # -> ^home
        <a href="{{ url_for('.home') }}">  # -> ^home
    """
    forms = """\
        {% macro field(name) %}
          {{ label() }}  # -> @label
        {% endmacro %}
        {%- macro label() -%}{% endmacro %}
    """
    files = {"app.py": FLASK, "templates/page.html": page, "templates/forms.html": forms}
    check(repo, files | {"conf/a.j2": "port = 80"}, ("framework", "link"))
    with graph_of(repo) as graph:
        (edge,) = graph.outgoing("templates/forms.html")["templates/forms.html"]
    assert edge.source == "field"


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("site/index.html", "{% include 'a.html' %}"),
        ("templates/plain.html", "<p>Hello</p>"),
        ("templates/go.html", '{{template "a" .}}{{ if .Name }}{{ end }}'),
        ("templates/mustache.html", "{{#items}}{{name}}{{/items}}"),
    ],
)
def test_markup_that_is_no_template_is_in_no_listing(repo, path, text):
    with graph_of(repo, {"a.py": "", path: text}) as graph:
        assert (list(graph.files), graph.skipped()) == (["a.py"], {})


def test_a_template_that_cannot_be_read_is_named(repo):
    with graph_of(repo, {"a.rb": "", "views/big.erb": "<%= a %>\n" * 120_000}) as graph:
        assert graph.unread("ruby") == {"views/big.erb": "oversized"}


def test_markup_elsewhere_is_not_even_looked_at():
    assert not languages.is_listed("docs/index.html")


# Rails

RAILS = {
    "config/routes.rb": """\
        Rails.application.routes.draw do
          resources :orders, only: %i[index show create destroy]
        end
    """,
    "app/controllers/application_controller.rb": """\
        class ApplicationController < ActionController::Base
          helper_method :current_user
          def current_user; end
          def secret; end
        end
    """,
    "app/controllers/orders_controller.rb": """\
        class OrdersController < ApplicationController
          def index; end
          def show; end
          def create
            render :index, layout: "bare"
            render partial: "row"
            render json: "show"
            Markdown.new.render("show")
          end
          def destroy = render("shared/gone")
        end
    """,
}


def test_what_rails_renders(repo):
    index = """\
        <%= render "row" %>
        <%= render partial: "shared/menu", locals: {a: 1} %>
        <%= render @orders %>
        <%= render "flash" %>
        <%# render "row" %><%%= render "row" %>
    """
    mailer = """\
        class OrderMailer < ActionMailer::Base
          layout "bare"
          def paid = mail(to: "a")
          def late = mail(template_name: "paid")
        end
    """
    names = """orders/show.html.erb orders/_row.html.erb orders/_order.html.erb shared/gone.html.erb
    shared/_menu.html.erb application/_flash.html.erb layouts/application.html.erb
    layouts/bare.html.erb order_mailer/paid.html.erb order_mailer/paid.text.erb"""
    files = RAILS | pages("app/views", names, "") | {"app/mailers/order_mailer.rb": mailer}
    assert rendered(repo, files | {"app/views/orders/index.html.erb": index}) == {
        "application_controller.rb:1 layouts/application.html.erb",
        "orders_controller.rb:2 orders/index.html.erb",
        "orders_controller.rb:3 orders/show.html.erb",
        "orders_controller.rb:5 orders/index.html.erb",
        "orders_controller.rb:5 layouts/bare.html.erb",
        "orders_controller.rb:6 orders/_row.html.erb",
        "orders_controller.rb:10 shared/gone.html.erb",
        "index.html.erb:1 orders/_row.html.erb",
        "index.html.erb:2 shared/_menu.html.erb",
        "index.html.erb:3 orders/_order.html.erb?",
        "index.html.erb:4 application/_flash.html.erb",
        "order_mailer.rb:2 layouts/bare.html.erb",
        *[
            f"order_mailer.rb:{n} order_mailer/paid.{f}.erb"
            for n in (3, 4)
            for f in ("html", "text")
        ],
    }


def test_what_a_view_of_rails_calls(repo):
    view = """\
        <% # A comment %><%= money 1 %>  # -> @OrdersHelper.money
        <% Order.recent.each do |money| -%>  # -> Order.recent
          <p>é</p><%= money %>
        <% end %>
        <% case current_user %>  # -> @ApplicationController.current_user
        <% when 1 then secret %>
        <% end %>
        <%= money.round %>
        <%= @order.total %><%= @cart.total %>  # -> Order.total?
    """
    files = {
        "config/application.rb": "",
        "app/controllers/application_controller.rb": RAILS[
            "app/controllers/application_controller.rb"
        ].replace(":current_user", ":current_user  # -> @ApplicationController.current_user"),
        "app/helpers/orders_helper.rb": "module OrdersHelper\n  def money(n) = n\nend\n",
        "app/models/order.rb": "class Order\n  def self.recent; end\n  def total; end\nend\n",
        "app/views/orders/_list.html.erb": view,
    }
    check(repo, files, USES)
    with graph_of(repo) as graph:
        assert graph.partly_parsed() == []
        lost = {call.name for call in graph.unresolved("app/views/orders/_list.html.erb")}
    assert "money" not in lost


def test_the_links_and_forms_of_rails(repo):
    view = """\
        <%= link_to "All", orders_path %>  # => GET /orders
        <%= link_to "Drop", order_path(1), method: :delete %>  # => DELETE /orders/{id}
        <%= button_to "Again", orders_url %>  # => POST /orders
        <%= form_with url: "/orders" do |form| %><% end %>  # => POST /orders
        <a href="<%= order_path(@order) %>">  # => GET /orders/{id}
        <a href="/orders/<%= @order.id %>">  # => GET /orders/{id}
        <form action="<%= orders_path %>" method="post">  # => POST /orders
        <%= my_link order_path(1) %>  # => GET /orders/{id}
        <%= @shop.orders_path %>
    """
    check_requests(repo, RAILS | {"app/views/orders/show.html.erb": view})


# Laravel

LARAVEL = """\
    <?php
    use Illuminate\\Support\\Facades\\Route;
    function show() { return view('orders.show'); }
    Route::get('/orders/{id}', fn () => show())->name('orders.show');
    Route::delete('/orders/{id}', fn () => 1)->name('orders.destroy');
    Route::view('/about', 'about');
    function gone() { return response()->view('orders/row'); }
"""


def test_what_laravel_renders(repo):
    show = """\
        @extends('layouts.app')
        @include ("orders.row", ['a' => 'about'])
        @includeWhen(f(1, 2), 'about')
        <x-forms.text-input :value="$a->b" /><x-card>
        {{-- @include('about') --}} @@include('about') me@include('about') @include('about' . $a)
    """
    names = "about layouts/app orders/row components/forms/text-input components/card/index"
    files = {f"resources/views/{name}.blade.php": "" for name in names.split()}
    files |= {"routes/web.php": LARAVEL, "resources/views/orders/show.blade.php": show}
    assert rendered(repo, files) == {
        "web.php:3 orders/show.blade.php",
        "web.php:6 views/about.blade.php",
        "web.php:7 orders/row.blade.php",
        "show.blade.php:1 layouts/app.blade.php",
        "show.blade.php:2 orders/row.blade.php",
        "show.blade.php:3 views/about.blade.php",
        "show.blade.php:4 forms/text-input.blade.php",
        "show.blade.php:4 card/index.blade.php",
    }


def test_the_code_of_blade(repo):
    code = """\
        <?php
        namespace App { class Order { static function all() {} function total() {} } }
        namespace { function money($n) {} }
    """
    alert = """\
        <?php
        namespace App\\View\\Components;
        use Illuminate\\View\\Component;
        class AlertBox extends Component {}
    """
    view = """\
        @use('App\\Order')
        <style>@media (min-width: 1px) {}</style>
        @foreach (Order::all() as $order)  # -> Order.all
          {{ money(1) }} @{{ money(2) }}  # -> money
        @endforeach
        @php $one = new Order; // A comment @endphp  # -> Order
        @if ($one->total() > 0) {!! ")" !!} @endif  # -> Order.total
        <x-alert-box  # -> @AlertBox
          :sum="money(3)" />  # -> money
    """
    files = {"app/code.php": code, "app/View/Components/AlertBox.php": alert}
    check(repo, files | {"resources/views/a.blade.php": view}, USES)
    assert "$one" not in symbols(repo, {})
    with graph_of(repo) as graph:
        assert graph.partly_parsed() == []


def test_the_links_and_forms_of_blade(repo):
    view = """\
        <a href="{{ route('orders.show', 1) }}">  # => GET /orders/{id}
        <form method="POST" action="/orders/{{ $id }}">  # => DELETE /orders/{id}
          @csrf @method('DELETE')
        </form>
        <a href="{{ url('/about') }}">  # => GET /about
    """
    check_requests(repo, {"routes/web.php": LARAVEL, "resources/views/a.blade.php": view})


def test_livewires_components(repo):
    like = "<?php\nnamespace App;\nuse Livewire\\Component;\nclass LikeIt extends Component {}"
    files = {
        "routes/web.php": "<?php\nuse Illuminate\\Support\\Facades\\Route;",
        "app/Livewire/LikeIt.php": f"{like}  // -> @<module>",
        "resources/views/livewire/like-it.blade.php": "",
        "resources/views/a.blade.php": "<livewire:like-it />  # -> @LikeIt\n<x-like-it />",
    }
    check(repo, files, ("framework",))


# Spring

SPRING = """\
    import org.springframework.stereotype.Controller;
    import org.springframework.web.bind.annotation.*;
    import org.springframework.web.servlet.ModelAndView;
    @Controller class Orders {
      static final String FORM = "orders/form";
      @GetMapping("/orders") String list() { return "orders/list :: rows"; }
      @GetMapping("/orders/new") String form() { return FORM; }
      @PostMapping("/orders/{id}") String save() { return paged(); }
      @GetMapping("/orders/{id}") ModelAndView one() { return new ModelAndView("orders/form"); }
      @GetMapping("/text") @ResponseBody String text() { return "orders/list"; }
      String paged() { return "orders/list"; }
    }
    @RestController class Api { @GetMapping("/api") String text() { return "orders/list"; } }
"""


def test_what_spring_renders(repo):
    page = """\
        <html th:replace="~{layout :: page(~{::body})}">
        <p th:insert="orders/form :: fields"><p th:replace="~{this :: a}" th:text="layout">
        <!-- <p th:insert="~{layout}"> -->
        <!--/*/ <p data-th-replace="layout"> /*/-->
    """
    files = pages("templates", "layout.html orders/form.html", '<p th:text="${a}">')
    assert rendered(repo, files | {"Orders.java": SPRING, "templates/orders/list.html": page}) == {
        "Orders.java:6 orders/list.html",
        "Orders.java:7 orders/form.html",
        "Orders.java:11 orders/list.html",
        "Orders.java:9 orders/form.html",
        "list.html:1 templates/layout.html",
        "list.html:2 orders/form.html",
        "list.html:4 templates/layout.html",
    }


def test_the_links_and_forms_of_thymeleaf(repo):
    page = """\
        <a href="/text" th:href="@{/orders(page=${n + 1})}">  # => GET /orders
        <a th:href="@{'/orders/' + ${order.id}}">  # => GET /orders/{id}
        <form method="post" th:action="@{/orders/{id}(id=${order.id})}">  # => POST /orders/{id}
        <a href="/orders/new">  # => GET /orders/new
        <a th:href="@{__${order.id}__/orders}"><link th:href="@{/orders}">
    """
    check_requests(repo, {"Orders.java": SPRING, "templates/a.html": page})


# ASP.NET Core

ASPNET = {
    "Web/Web.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>',
    "Web/Controllers/OrdersController.cs": """\
        using Microsoft.AspNetCore.Mvc;
        [Route("orders")] public class OrdersController : Controller {
          [HttpGet] public IActionResult Index() { return View(new object()); }
          [HttpPost] public IActionResult Pay() { return PartialView("_Row"); }
          [HttpGet("any")] public IActionResult Any(string name) { return View(name); }
          [HttpGet("all")] public IActionResult All() { return View(nameof(Index)); }
        }
    """,
}


def test_what_aspnet_renders(repo):
    index = """\
        <partial name="_Row" />
        @await Html.PartialAsync("~/Views/Shared/_Row.cshtml")
        @* <partial name="_Row" /> *@
    """
    names = "Orders/_Row Shared/_Row Orders/Any Shared/_Layout"
    files = ASPNET | {f"Web/Views/{name}.cshtml": "@{ Layout = null; }" for name in names.split()}
    files["Web/Views/Orders/Index.cshtml"] = index
    files["Web/Views/_ViewStart.cshtml"] = '@{ Layout = "_Layout"; }'
    assert rendered(repo, files) == {
        "OrdersController.cs:3 Orders/Index.cshtml",
        "OrdersController.cs:4 Orders/_Row.cshtml",
        "OrdersController.cs:6 Orders/Index.cshtml",
        "Index.cshtml:1 Orders/_Row.cshtml",
        "Index.cshtml:2 Shared/_Row.cshtml",
        "Index.cshtml:1 Views/_ViewStart.cshtml",
        "Index.cshtml:1 Shared/_Layout.cshtml",
        "Any.cshtml:1 Views/_ViewStart.cshtml",
        "_ViewStart.cshtml:1 Shared/_Layout.cshtml",
    }


def test_the_code_of_razor(repo):
    view = """\
        @model Order
        @{ var first = Model.Lines()[0]; }  # -> Order.Lines
        <p>me@Model.Total() @@Model.Total() @first.Price().</p>  # -> Line.Price
        @foreach (var line in Model.Lines()) {  // -> Order.Lines
            <li class="a @(line.Price() < 1 ? "b" : "c")">It's {free}<br>  # -> Line.Price
              <li>@if (Model.Total()>1) { <b>@line.Price()</b> }  # -> Order.Total, Line.Price
            </li></li>
            // <b>@line.Price()</b>
            @:Sum: @Model.Total()  # -> Order.Total
            if (line is null) { <hr /> } else { line.Price(); }  // -> Line.Price
        }
        @section Scripts { @Model.Total() }  # -> Order.Total
    """
    code = """\
        namespace Shop;
        public class Line { public int Price() => 1; }
        public class Order { public Line[] Lines() => null; public int Total() => 1; }
    """
    files = {"Order.cs": code, "Views/_ViewImports.cshtml": "@using Shop", "Views/A/B.cshtml": view}
    files["Elsewhere.cs"] = "class Other { int F(Order order) => order.Total(); }"
    check(repo, files)
    with graph_of(repo) as graph:
        assert graph.partly_parsed() == []
        assert graph.outline("Views/A/B.cshtml").entry_points == ()


def test_the_links_and_forms_of_razor(repo):
    view = """\
        <a asp-action="Index">  # => GET /orders
        <form asp-controller="Orders" asp-action="Pay">  # => POST /orders
        @Url.Action("All", "Orders")  # => GET /orders/all
        <a href="~/orders/any?name=@name">  # => GET /orders/any
        <a asp-page="/Cart/Index">  # => GET /Cart
        <a asp-controller="Other" asp-action="Index">
    """
    model = """\
        using Microsoft.AspNetCore.Mvc.RazorPages;
        namespace Web.Pages.Cart;
        public class IndexModel : PageModel { public void OnGet() {} }
    """
    files = {"Web/Views/Orders/Index.cshtml": view, "Web/Pages/Cart/Index.cshtml.cs": model}
    check_requests(repo, ASPNET | files)


def test_a_razor_page_and_its_model(repo):
    model = """\
        using Microsoft.AspNetCore.Mvc.RazorPages;
        namespace Web.Pages.Cart;
        public class IndexModel : PageModel {
          public void OnPost() {}  // -> @<module>
          public void OnPostClearAsync() {}  // -> @<module>
          public int Total() => 1;
        }
    """
    page = """\
        @page
        @model IndexModel
        <form method="post">@Model.Total()  # -> ^IndexModel.OnPost, IndexModel.Total
        <button asp-page-handler="Clear">  # -> ^IndexModel.OnPostClearAsync
    """
    check(repo, {"Pages/Cart/Index.cshtml": page, "Pages/Cart/Index.cshtml.cs": model}, USES)


@pytest.mark.parametrize("suffix", [".jinja", ".thymeleaf", ".erb", ".blade.php", ".cshtml"])
def test_a_template_that_is_cut_anywhere_is_still_read(suffix):
    text = """{% macro a( %}{{ b("c" }}{% endmacro %}<% d( %>@if (e) { <p th:href="@{/f(g='h')}">
    @i.j("k")[0]</p> @:l\n} else { @{ m(); } }@include(['n', "o"]) <x-p :q="$r"><!-- é @* s"""
    for end in range(len(text)):
        facts = languages.extract(f"a{suffix}", text[:end].encode())
        assert all(note.line <= facts.outline.lines for note in facts.uses.notes)
