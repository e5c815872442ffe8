import pytest

from framework_support import check_requests, entries, models, settings
from graph_support import check
from trimmrog.graph.frameworks.python.django.regexes import paths_of

PROJECT = {
    "manage.py": 'import os\nos.environ.setdefault("DJANGO_SETTINGS_MODULE", "site_.settings")\n',
    "site_/__init__.py": "",
    "site_/settings.py": """
        ROOT_URLCONF = "site_.urls"
        ADMIN_URL = "office/"
        AUTH_USER_MODEL = "shop.Customer"
        """,
    "shop/__init__.py": "",
}
VIEWS = """
    from django.contrib.auth.decorators import login_required, permission_required
    from django.contrib.auth.mixins import LoginRequiredMixin
    from django.utils.decorators import method_decorator
    from django.views.decorators.csrf import csrf_exempt
    from django.views.decorators.http import require_POST, require_http_methods
    from django.views.generic import ListView

    def owned(view):
        def inner(request): return view(request)
        return inner
    def home(request): ...
    @csrf_exempt
    @require_POST
    @login_required
    def pay(request): ...
    @require_http_methods(["GET", "PUT"])
    def order(request): ...
    def stock(request): ...
    stock = owned(stock)
    @method_decorator(permission_required("shop.view"), name="dispatch")
    class Orders(LoginRequiredMixin, ListView):
        def get_queryset(self): ...
        def helper(self): ...
    """
SHOP = PROJECT | {
    "shop/views.py": VIEWS,
    "shop/urls.py": """
        from django.urls import path, re_path
        from . import views
        app_name = "shop"
        urlpatterns = [
            path("", views.Orders.as_view(), name="orders"),
            re_path(r"^(?P<pk>[0-9]+)/$", views.order, name="order"),
        ]
        if views.home:
            urlpatterns += [path("pay/", views.pay, name="pay")]
        else:
            urlpatterns.append(path("stock/", views.stock))
        """,
    "site_/urls.py": """
        from django.conf import settings
        from django.contrib import admin
        from django.urls import include, path
        urlpatterns = [
            path(settings.ADMIN_URL, admin.site.urls),
            path("orders/", include("shop.urls", namespace="eu")),
        ]
        """,
}


def test_routes_have_their_prefixes_methods_and_guards(repo):
    assert entries(repo, SHOP) == {
        "ANY /office/{*path} -> ?",
        "ANY /orders/ -> Orders [permission_required, LoginRequiredMixin]",
        "GET /orders/{pk}/ -> order",
        "PUT /orders/{pk}/ -> order",
        "POST /orders/pay/ -> pay [login_required]",
        "ANY /orders/stock/ -> stock [owned]",
    }


def test_lists_modules_functions_and_languages_are_included(repo):
    urls = """
        from django.conf.urls.i18n import i18n_patterns
        from django.urls import include, path
        from shop import more, views
        from shop.flat import urlpatterns as flat
        inner = [path("a/", views.home)]
        def made(word):
            found = [path(f"{word}/", views.home)]
            found.extend([path("last/", views.owned(views.home))])
            return found
        urlpatterns = [
            path("v1/", include(inner)),
            path("v2/", include((inner, "two"))),
            path("v3/", include([path("deep/", include(more))])),
            *[path(f"{word}/", views.home) for word in ("x", "y")],
        ] + made("z") + flat
        urlpatterns += i18n_patterns(path("about/", views.home))
        """
    part = "from django.urls import path\nfrom .views import home\nurlpatterns = [path('%s', home)]"
    files = {"site_/urls.py": urls, "shop/more.py": part % "b/", "shop/flat.py": part % "c/"}
    files |= {"shop/views.py": VIEWS, "shop/loose.py": part % "d/"}
    paths = "/v1/a/ /v2/a/ /v3/deep/b/ /x/ /y/ /z/ /c/ /{language}/about/ {?}/d/"
    assert entries(repo, PROJECT | files) == {
        "ANY /last/ -> home [views.owned]",
        *[f"ANY {path} -> home" for path in paths.split()],
    }


@pytest.mark.parametrize(
    ("regex", "paths"),
    [
        (r"^feed\.xml/?$", ["feed.xml"]),
        (r"^(?P<slug>[-\w()]+)/(\d{4})/$", ["{slug}/{value}/"]),
        (r"^list/(?:page-(?P<n>\d+)/)?$", ["list/", "list/page-{n}/"]),
        (r"^(?:in|out)/(?P<rest>.*)$", ["in/{*rest}", "out/{*rest}"]),
        (r"^(?!api/).*", ["{*path}"]),
        ("a)(", ["a"]),
    ],
)
def test_a_regular_expression_is_read_as_paths(regex, paths):
    assert paths_of(regex) == paths


def test_routes_are_requested_by_url_and_by_name(repo):
    files = {
        "shop/links.py": """
            from django.shortcuts import redirect
            from django.urls import reverse_lazy
            done = reverse_lazy("eu:pay")  # => POST /orders/pay/
            def back(order):
                redirect(order)
                return redirect("shop:order", pk=1)  # => GET /orders/{pk}/
            """,
        "shop/tests.py": """
            from django.test import TestCase
            from django.urls import reverse
            class Orders(TestCase):
                def test_it(self):
                    self.client.put(reverse("shop:order", args=[1]))  # => PUT /orders/{pk}/
                    got = self.client.get("/orders/?page=2")  # => ANY /orders/
                    self.assertRedirects(got, reverse("shop:pay"))
            def test_plain(client, cache):
                client.post("/orders/pay/")  # => POST /orders/pay/
                cache.get("/orders/")
            """,
    }
    check_requests(repo, SHOP | files)


def test_a_request_runs_the_methods_that_django_calls(repo):
    files = {
        "shop/views.py": VIEWS,
        "site_/settings.py": """
            ROOT_URLCONF = "site_.urls"  # -> @<module>
            MIDDLEWARE = ["django.middleware.Common", "shop.views.owned"]  # -> @owned
            """,
        "site_/urls.py": """
            from django.urls import path, reverse
            from shop.views import Orders
            urlpatterns = [path("", Orders.as_view(), name="all")]  # -> @Orders.get_queryset
            def link(): return reverse("all")  # -> ^Orders, ^Orders.get_queryset
            """,
    }
    check(repo, PROJECT | files, ("framework", "link"))


def test_the_rest_framework_serves_each_method(repo):
    files = {
        "site_/settings.py": """
            ROOT_URLCONF = "site_.urls"
            REST_FRAMEWORK = {"DEFAULT_PERMISSION_CLASSES": ["perms.IsAdminUser"]}
            """,
        "shop/api.py": """
            from rest_framework import generics, mixins, permissions, views, viewsets
            from rest_framework.decorators import action, api_view, permission_classes
            class Order: ...
            class Orders(mixins.UpdateModelMixin, viewsets.GenericViewSet):
                queryset = Order.objects.all()
                lookup_field = "code"
                permission_classes = [permissions.IsAuthenticated]
                def list(self, request): ...
                def update(self, request): ...
                @action(detail=True, methods=["post"], permission_classes=[permissions.AllowAny])
                def mark_paid(self, request): ...
                @mark_paid.mapping.delete
                def unmark(self, request): ...
            class Lines(viewsets.ReadOnlyModelViewSet): ...
            class Tags(generics.ListCreateAPIView):
                def create(self, request): ...
            class Me(views.APIView):
                permission_classes = ()
                def get(self, request): ...
            @api_view(["POST"])
            @permission_classes([permissions.IsAuthenticated])
            def ping(request): ...
            """,
        "site_/urls.py": """
            from django.urls import include, path, reverse
            from rest_framework import routers
            from rest_framework_nested.routers import NestedSimpleRouter
            from shop import api
            router = routers.DefaultRouter(trailing_slash=False)
            router.register(r"orders", api.Orders)
            lines = NestedSimpleRouter(router, "orders", lookup="order")
            lines.register("lines", api.Lines, basename="line")
            urlpatterns = [
                path("api/", include(router.urls)),
                path("tags/", api.Tags.as_view()),
                path("me/", api.Me.as_view()),
                path("ping/", api.ping),
                path("all/", api.Orders.as_view({"get": "list"})),
            ] + lines.urls
            reverse("order-list")  # => GET /api/orders
            """,
    }
    assert entries(repo, PROJECT | files) == {
        "GET /api/orders -> Orders.list [IsAuthenticated]",
        "GET /api/ -> ?",
        "GET /all/ -> Orders.list [IsAuthenticated]",
        "PUT /api/orders/{code} -> Orders.update [IsAuthenticated]",
        "PATCH /api/orders/{code} -> Orders.update [IsAuthenticated]",
        "POST /api/orders/{code}/mark_paid -> Orders.mark_paid",
        "DELETE /api/orders/{code}/mark_paid -> Orders.unmark",
        "GET /orders/{order_pk}/lines/ -> Lines [IsAdminUser]",
        "GET /orders/{order_pk}/lines/{pk}/ -> Lines [IsAdminUser]",
        "GET /tags/ -> Tags [IsAdminUser]",
        "POST /tags/ -> Tags.create [IsAdminUser]",
        "GET /me/ -> Me.get",
        "POST /ping/ -> ping [IsAuthenticated]",
    }
    check_requests(repo, files)


def test_a_router_of_the_projects_own_is_included_alike(repo):
    urls = """
        from django.urls import include, path
        from rest_framework import routers, viewsets
        class Router(routers.SimpleRouter):
            @property
            def urls(self): return super().urls
        class Tags(viewsets.ViewSet):
            def list(self, request): ...
        router = Router()
        router.register("tags", Tags)
        urlpatterns = [path("api/", include(router.urls))]
        """
    assert entries(repo, PROJECT | {"site_/urls.py": urls}) == {"GET /api/tags/ -> Tags.list"}


def test_models_inherit_fields_and_name_their_relations(repo):
    source = """
        from django import forms
        from django.conf import settings
        from django.contrib.auth import get_user_model
        from django.contrib.auth.models import AbstractBaseUser
        from django.db import models
        from money import MoneyField
        class Code(models.CharField): ...
        class Dated(models.Model):
            made = models.DateTimeField()
            class Meta:
                abstract = True
        class Customer(AbstractBaseUser):
            friends = models.ManyToManyField("self")
        class Order(Dated):
            code = Code()
            total = MoneyField()
            buyer = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
            objects = models.Manager()
            class Meta(Dated.Meta):
                db_table = "orders"
        class Line(models.Model):
            order = models.ForeignKey(to="shop.Order")
            packer = models.OneToOneField(get_user_model())
        class Late(Order):
            class Meta:
                proxy = True
        class Search(forms.Form):
            words = forms.CharField()
        """
    apps = "from django.apps import AppConfig\nclass Shop(AppConfig):\n    label = 'store'\n"
    assert models(repo, PROJECT | {"shop/models.py": source, "shop/apps.py": apps}) == {
        "Customer store_customer (password, last_login) -> Customer",
        "Order orders (made, code, total, buyer) -> Customer",
        "Line store_line (order, packer) -> Order, Customer",
    }


def test_commands_and_listeners_are_entries(repo):
    files = {
        "shop/management/commands/restock.py": """
            from django.core.management.base import BaseCommand
            class Command(BaseCommand):
                def handle(self): ...
            """,
        "shop/management/commands/_shared.py": "class Command: ...\n",
        "shop/signals.py": """
            from django.core.management import call_command
            from django.db.models.signals import post_save
            from django.dispatch import Signal, receiver
            paid, lost = Signal(), Signal()
            @receiver(post_save, sender="shop.Order")
            def saved(sender): ...
            def thank(sender): ...
            paid.connect(thank)
            def pay():
                paid.send(None)  # => paid
                lost.send(None)
                call_command("restock")  # => manage.py restock
            """,
    }
    assert entries(repo, PROJECT | files) == {
        "command manage.py restock -> Command.handle",
        "listener post_save Order -> saved",
        "listener paid -> thank",
    }
    check_requests(repo, files)


def test_settings_are_keys_of_the_configuration(repo):
    source = """
        from django.conf import settings
        from shop import other
        print(settings.DEBUG, settings.configured, getattr(settings, "PAGE", 20))
        print(other.DEBUG2, getattr(other, "SIZE", 1))
        """
    found = settings(repo, {"shop/a.py": source, "shop/other.py": "DEBUG2 = 1\n"})
    assert found == {"config DEBUG", "config PAGE=20"}


def test_namesakes_are_nothing(repo):
    source = """
        import django
        class Model: ...
        class Order(Model): ...
        def path(route, view): ...
        urlpatterns = [path("a/", path)]
        """
    assert not entries(repo, {"urls.py": source})
    assert not models(repo, {})


def test_permissions_that_are_combined_make_one_guard(repo):
    urls = """
    from django.urls import path
    from rest_framework.permissions import BasePermission, IsAdminUser
    from rest_framework.views import APIView
    class Owner(BasePermission): pass
    class Banned(BasePermission): pass
    class Orders(APIView):
        permission_classes = [Owner | IsAdminUser, Owner & ~Banned | IsAdminUser]
        def get(self, request): pass
    urlpatterns = [path("orders", Orders.as_view())]
    """
    assert entries(repo, {"settings.py": "ROOT_URLCONF = 'urls'", "urls.py": urls}) == {
        "GET /orders -> Orders.get [Owner | IsAdminUser, (Owner & ~Banned) | IsAdminUser]"
    }
