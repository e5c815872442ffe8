"""What the routes of Django REST framework reach through their serializers."""

import json

import pytest

from graph_support import graph_of
from trimmrog.graph.model import display_name

SERIALIZERS = """
    from rest_framework import serializers
    from shop.models import Draft, Order
    def place(): ...
    class Base(serializers.ModelSerializer):
        def validate(self, attrs): return attrs
    class Full(Base):
        total = serializers.SerializerMethodField()
        tax = serializers.SerializerMethodField("taxed")
        class Meta:
            model = Order
            fields = ["code", "total", "tax"]
        def validate_code(self, value): return value
        def validate_nothing(self, value): return value
        def get_total(self, order): ...
        def taxed(self, order): ...
        def create(self, data): return place() or Order()
        def update(self, order, data): return order
    class Short(serializers.ModelSerializer):
        class Meta:
            model = Draft
            fields = "__all__"
        def create(self, data): return Draft()
"""
URLS = """
    from django.urls import path
    from rest_framework import generics, routers, views, viewsets
    from rest_framework.decorators import action
    from rest_framework.response import Response
    from shop.models import Order
    from shop.serializers import Full, Short
    class Orders(viewsets.ModelViewSet):
        queryset = Order.objects.all()
        serializer_class = Full
        @action(["post"], detail=False, serializer_class=Short)
        def draft(self, request): return self.create(request)
    class Checked(generics.CreateAPIView):
        serializer_class = Full
        def perform_create(self, serializer): ...
    class Owned(Checked):
        def create(self, request): return super().create(request)
        def perform_create(self, serializer): serializer.save(owner=1)
    class Other(generics.CreateAPIView):
        serializer_class = Full
        def create(self, request):
            short = Short(data=request.data)
            short.is_valid()
            self.perform_create(short)
            return Response()
    class Chosen(generics.CreateAPIView):
        serializer_class = Full
        def get_serializer_class(self):
            return Short if self.request.user else self.serializer_class
    class Plain(views.APIView):
        serializer_class = Full
        def put(self, request):
            serializer = self.serializer_class(Order(), data=request.data)
            serializer.is_valid()
            serializer.save()
            return Response()
        def delete(self, request): return Response()
    router = routers.SimpleRouter()
    router.register("orders", Orders)
    urlpatterns = [
        path("checked", Checked.as_view()),
        path("owned", Owned.as_view()),
        path("other", Other.as_view()),
        path("chosen", Chosen.as_view()),
        path("plain", Plain.as_view()),
    ] + router.urls
"""
SHOP = {
    "settings.py": "ROOT_URLCONF = 'shop.urls'\n",
    "shop/__init__.py": "",
    "shop/models.py": """
        from django.db import models
        class Order(models.Model):
            code = models.TextField()
        class Draft(models.Model): ...
        """,
    "shop/serializers.py": SERIALIZERS,
    "shop/urls.py": URLS,
}
SHOWN = "Full.get_total Full.taxed Full.Meta.model"
CHECKED = "Base.validate Full.validate_code"
EITHER = f"Short.create Short.Meta.model {SHOWN} {CHECKED} Full.create"
REACHED = {
    "GET /orders/": f"Orders.queryset {SHOWN}",
    "POST /orders/": f"{SHOWN} {CHECKED} Full.create",
    "GET /orders/{pk}/": f"Orders.queryset {SHOWN}",
    "PUT /orders/{pk}/": f"Orders.queryset {SHOWN} {CHECKED} Full.update",
    "PATCH /orders/{pk}/": f"Orders.queryset {SHOWN} {CHECKED} Full.update",
    "DELETE /orders/{pk}/": "Orders.queryset",
    "POST /orders/draft/": "Short.create Short.Meta.model",
    "POST /checked": f"Checked.perform_create {SHOWN} {CHECKED}",
    "POST /owned": f"Owned.perform_create {SHOWN} {CHECKED} Full.create",
    "POST /other": "Short.create Short.Meta.model",
    "POST /chosen": "Chosen.get_serializer_class " + " ".join(f"{n}?" for n in EITHER.split()),
    "PUT /plain": f"{CHECKED} Full.update Full.Meta.model",
    "DELETE /plain": "",
}


def test_each_action_reaches_what_it_runs_and_no_more(repo):
    with graph_of(repo, SHOP) as graph:
        found = {
            entry.name: {display_name(each.key) for each in entry.runs}
            | {display_name(each.at.key) + "?" * each.likely for each in entry.reaches}
            for _, entry in graph.all_entries()
            if entry.kind == "http"
        }
    assert found == {name: set(names.split()) for name, names in REACHED.items()}


@pytest.mark.parametrize(("route", "mark"), [("POST /orders/", ""), ("POST /chosen", " [likely]")])
def test_a_trace_goes_through_the_serializer(repo, route, mark):
    repo.commit(SHOP | {"seed.py": "from shop.serializers import Full\nFull().create({})\n"})
    assert repo.run("trace", route, "--to", "place").stdout.splitlines()[1:] == [
        f"  → Full.create (shop/serializers.py:16){mark}",
        "    → place (shop/serializers.py:3)",
    ]
    report = json.loads(repo.run("impact", "place", "--json").stdout)
    assert route in [entry["name"] for entry in report["entries"]]


def test_a_trace_follows_edits_of_the_serializer_to_its_model(repo):
    def models(route):
        return [m["name"] for m in json.loads(repo.run("trace", route, "--json").stdout)["models"]]

    repo.commit(SHOP)
    assert models("DELETE /orders/1/") == ["Order"]
    assert models("POST /other") == ["Draft"]
    more = SERIALIZERS + "        def validate(self, attrs): return Order()\n"
    repo.commit({"shop/serializers.py": more})
    assert sorted(models("POST /other")) == ["Draft", "Order"]
