import pytest

from verify_support import check

RAILS = {"Gemfile": 'gem "rails"\n', "config/application.rb": 'require "rails"\n'}
LARAVEL = "<?php use Illuminate\\Support\\Facades\\{Route, Schema};\n"


def test_rails_actions_and_callbacks_that_are_gone(repo):
    files = {
        "config/routes.rb": """
            Rails.application.routes.draw do
              «→get "/new" => "stories#index"»
              resources :stories do
                post "upvote" # broken
              end
              resources :posts, controller: "stories",
                only: [:index, :destroy] # broken
              resources :tales, controller: "stories",
                only: [:index«, :destroy→»]
              get "/a" => "stories#about" # note
              get "/h" => "stories#help" # note
              get "/m" => "stories#moved"
              get "/r" => "stories#«old→fresh»"
              get "/n" => "stories#never"
              get "/s" => "sessions#create" # note
              get "/t" => "tags#index" # broken
            end
        """,
        "app/controllers/application_controller.rb": """
            class ApplicationController < ActionController::Base
              «→def moved; end»
            end
        """,
        "app/controllers/stories_controller.rb": """
            class StoriesController < ApplicationController
              «→# A new line.
              »before_action :load_story, only: [:index] # broken
              before_action :«check_user→check_author»
              after_action :log_it
              def index; end
              def «upvote→vote_up»; end
              def «old→fresh»; end
              «def destroy; end→»
              «def about; end→»
              «def help; end→»
              «def moved; end→»
              def «load_story→find_story»; end
              def «check_user→check_author»; end
              «def log_it; end→alias_method :log_it, :index»
            end
        """,
        "app/controllers/sessions_controller.rb": """
            class SessionsController < Devise::SessionsController
              «def create; end→»
            end
        """,
        "app/controllers/tags_controller.rb": "class TagsController\n  def index; end\nend\n",
        "app/views/stories/about.html.erb": "<%= 1 %>",
        "app/views/stories/help.html.haml": "%p",
    }
    found = check(repo, RAILS | files, {"app/controllers/tags_controller.rb": None})
    told = "StoriesController.upvote is gone from app/controllers/stories_controller.rb"
    assert told in [each.reason for each in found.broken]


def test_an_association_with_a_class_that_is_edited_or_gone(repo):
    story = """
        class Story < ActiveRecord::Base
          belongs_to :parent, class_name: "Story"
          belongs_to :author, class_name: "User" # broken
          «def unused; end→»
        end
    """
    user = "class «User→Person» < ActiveRecord::Base; end"
    check(repo, RAILS | {"app/models/story.rb": story, "app/models/user.rb": user})


def test_laravel_actions_that_are_gone(repo):
    routes = r"""use App\Http\Controllers\Orders;
Route::get('a', [Orders::class, 'show']); // broken
Route::get('b', 'App\Http\Controllers\Orders@show'); // broken
Route::get('c', Orders::class); // broken
Route::get('d', [Orders::class, 'index']);
Route::resource('e', Orders::class);
Route::resource('f', Orders::class)->only(['index', 'show']); // broken
"""
    controller = r"""<?php namespace App\Http\Controllers;
        class Orders extends \Illuminate\Routing\Controller {
            function index() {}
            function «show→display»() {}
            «function __invoke() {}→»
        }
    """
    check(repo, {"routes/web.php": LARAVEL + routes, "app/Http/Controllers/Orders.php": controller})


def test_a_method_that_a_class_based_view_no_longer_has(repo):
    urls = """
        from django.urls import path
        from django.views import View
        class Page(View):
            def get(self, request): ...
            «def post(self, request): ...→»
        urlpatterns = [path("post", Page.as_view(), name="post")]
    """
    check(repo, {"urls.py": urls})


@pytest.mark.parametrize("setter", ['self.n_pings = F("x")  # broken', "pass"])
def test_a_field_of_django_that_is_gone(repo, setter):
    models = f"""
        from django.db import models
        from django.db.models import F
        class Check(models.Model):
            «n_pings→ping_count» = models.IntegerField()
            «last_seen = models.DateField()→last_seen = property(lambda self: 1)»
            def ping(self):
                {setter}
    """
    views = """
        from django.db.models import F
        from models import Check
        def show(check: Check, doc):
            print(check.n_pings)  # broken
            check.n_pings = 1  # broken
            Check.objects.filter(n_pings=1)  # note
            Check.objects.filter(n_pings__gt=1)  # note
            print(F("n_pings"))  # note
            # check.n_pings
            print(doc["n_pings"], {"n_pings": 1}, check.last_seen)
    """
    check(repo, {"models.py": models, "views.py": views, "migrations/0001.py": 'f("n_pings")'})


def test_a_field_that_becomes_a_plain_attribute(repo):
    models = """
        from django.db import models
        class Check(models.Model):
            name = models.TextField()
            «n_pings = models.IntegerField()→»
            def load(self):
                «pass→self.n_pings = 0  # note»
    """
    check(repo, {"models.py": models})


def test_a_column_of_rails_that_is_gone(repo):
    files = {
        "db/schema.rb": """
            ActiveRecord::Schema.define do
              create_table "stories" do |t|
                «t.boolean "is_moderated"→»
                «t.boolean "is_deleted"→»
                «t.string "short_url"→»
              end
              create_table "comments" do |t|
                t.boolean "is_deleted"
                «t.boolean "is_moderated"→»
              end
            end
        """,
        "app/models/story.rb": """
            class Story < ActiveRecord::Base
              validates :is_moderated, presence: true # note
              «→def short_url; end»
              def gone?
                is_moderated? # note
                is_deleted? # note
                comments.where(is_deleted: true)
              end
            end
        """,
        "app/models/comment.rb": """
            class Comment < ActiveRecord::Base
              def show(story, comment)
                Story.where(is_moderated: true) # note
                story.is_deleted # note
                comment.is_deleted
                story.short_url
              end
            end
        """,
        "app/views/stories/show.html.erb": "<%= @it.is_moderated? %> # note",
        "db/migrate/1_add.rb": "add_column :stories, :is_moderated, :boolean",
    }
    notes = check(repo, RAILS | files).notes
    assert len({each[:2] for each in notes}) == len(notes)
    assert notes[0].reason == "the column is_moderated is gone from Comment, Story"


@pytest.mark.parametrize(
    ("files", "then"),
    [
        (
            {
                "migrations/1.sql": "CREATE TABLE orders (id int, paid_at date);",
                "app.py": 'print(row["paid_at"])  # note',
            },
            {"migrations/2.sql": "ALTER TABLE orders DROP COLUMN paid_at;"},
        ),
        (
            {
                "schema.prisma": "model Order {\n  id Int @id\n  «paidAt→paidOn» DateTime\n}\n",
                "app.ts": "db.order.findMany({ where: { paidAt: null } }) // note",
            },
            {},
        ),
        (
            {
                "database/migrations/1_orders.php": LARAVEL
                + """return new class extends \\Illuminate\\Database\\Migrations\\Migration {
                function up() { Schema::create('orders', function ($table) {
                    $table->id(); «$table->date('paid_at');→» }); } };""",
                "app/show.php": "<?php echo $it->paid_at; // note",
            },
            {},
        ),
    ],
    ids=["sql", "prisma", "laravel"],
)
def test_a_column_of_a_schema_that_is_gone(repo, files, then):
    check(repo, files, then)


def test_helpers_of_rails(repo):
    files = {
        "app/helpers/application_helper.rb": """
            module ApplicationHelper
              def avatar_img(user, «→klass, »size); end
              def divider«→(width)»; end
              def badge(user«→, size = 1»); end
              def «errors_for→faults_of»(it); end
              «def time_ago_in_words(time); end→»
              «def story_count; end→»
            end
        """,
        "app/views/users/show.html.erb": """
            <%= avatar_img(@user, 100) %> # broken
            <%= avatar_img(@user, «→"a", »100) %>
            <%= avatar_img(*@all) %>
            <%= badge(@user) %>
            <%= badge(errors_for(@user)) %> # broken
            <%= time_ago_in_words(@at) %> # note
            <%= render "row", story_count: 1 %>
        """,
        "app/views/users/_row.html.erb": """
            <%= divider %> # broken
            <%= story_count %> # note
        """,
    }
    found = check(repo, RAILS | files)
    assert found.broken[0].reason.endswith("needs width")


def test_filters_of_django(repo):
    files = {
        "shop/templatetags/extras.py": """
            from django import template
            register = template.Library()
            @register.filter
            def «as_money→as_price»(value): ...
            @register.filter
            def «pluralize→plural»(value): ...
            @register.filter
            def kept(value): ...
        """,
        "shop/templates/a.html": """
            {% load extras %}
            {{ total|kept|as_money }} # broken
            {{ total|pluralize }} # note
        """,
    }
    check(repo, files)
