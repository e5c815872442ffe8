from framework_support import check_requests, entries, models, services, settings
from graph_support import check, graph_of

ALL = "index show new create edit update destroy"


def controller(name, actions=ALL, body="", base="ActionController::Base"):
    methods = "".join(f"  def {action}; end\n" for action in actions.split())
    return f"class {name}Controller < {base}\n{body}\n{methods}end\n"


def app(routes, **controllers):
    files = {f"app/controllers/{name}_controller.rb": text for name, text in controllers.items()}
    return files | {"config/routes.rb": f"Rails.application.routes.draw do\n{routes}\nend\n"}


def names(repo, files):
    with graph_of(repo, files) as graph:
        return {f"{each.alias} {each.name}" for _, each in graph.all_entries() if each.alias}


def test_single_routes(repo):
    routes = """
      root "pages#home"
      get "/about" => "pages#about", :as => "about"
      post "pages/contact"
      match "ping", to: "pages#home", via: %i[get post]
      match "*rest", controller: :pages, action: :about, via: :all
      get "/top(/:days)(.:format)", to: "pages#home"
      get "/old", to: redirect("/about")
      get "/up", to: ->(env) { [200, {}, []] }
      %w[terms help].each { |page| get "/legal/#{page}" => "pages#about" }
      get "/#{secret}/x", to: "pages#home"
      controller(:pages) { get :contact }
      mount Sidekiq::Web => "/queues"
    """
    assert entries(repo, app(routes, pages=controller("Pages", "home about contact"))) == {
        "GET / -> PagesController.home",
        "GET /about -> PagesController.about",
        "POST /pages/contact -> PagesController.contact",
        "GET /ping -> PagesController.home",
        "POST /ping -> PagesController.home",
        "ANY /{*rest} -> PagesController.about",
        "GET /top -> PagesController.home",
        "GET /top/{days} -> PagesController.home",
        "GET /old -> ?",
        "GET /up -> <inline>",
        "GET /legal/terms -> PagesController.about",
        "GET /legal/help -> PagesController.about",
        "GET /{?}/x -> PagesController.home",
        "GET /contact -> PagesController.contact",
        "ANY /queues -> ?",
    }


def test_resources_with_their_paths_and_names(repo):
    routes = """
      concern(:noted) { resources :notes, only: :index }
      scope "/shop", as: :shop do
        resources :orders, param: :number, except: %i[destroy update], concerns: :noted do
          member { post :pay }
          get :open, on: :collection
          get "receipt"
          resources :notes, only: [:create, :show], shallow: true
        end
      end
      resource :profile, path: "me", controller: "orders", only: [:edit, :update]
    """
    files = app(routes, orders=controller("Orders"), notes=controller("Notes"))
    assert names(repo, files) == {
        "shop_orders GET /shop/orders",
        "new_shop_order GET /shop/orders/new",
        "edit_shop_order GET /shop/orders/{number}/edit",
        "shop_order GET /shop/orders/{number}",
        "pay_shop_order POST /shop/orders/{number}/pay",
        "open_shop_orders GET /shop/orders/open",
        "shop_order_receipt GET /shop/orders/{order_number}/receipt",
        "shop_order_notes POST /shop/orders/{order_number}/notes",
        "shop_note GET /shop/notes/{id}",
        "edit_profile GET /me/edit",
        "profile PATCH /me",
    }
    assert {
        "GET /shop/orders/{order_number}/notes -> NotesController.index",
        "POST /shop/orders -> OrdersController.create",
        "PUT /me -> OrdersController.update",
    } < entries(repo, files)


def test_namespaces_drawn_files_engines_and_inherited_actions(repo):
    routes = """
      namespace :api, path: "v1" do
        draw :api
      end
      mount Blog::Engine, at: "/blog"
    """
    files = app(routes, base=controller("Base", "index")) | {
        "config/routes/api.rb": "resources :orders\nresources :ghosts",
        "app/controllers/api/orders_controller.rb": controller(
            "API::Orders", "show", base="BaseController"
        ),
        "blog/lib/blog.rb": "module Blog\nclass Engine < Rails::Engine\n"
        "isolate_namespace Blog\nend\nend",
        "blog/config/routes.rb": "Blog::Engine.routes.draw { resources :posts }",
        "blog/app/controllers/blog/posts_controller.rb": controller("Blog::Posts", "index"),
    }
    assert entries(repo, files) == {
        "GET /v1/orders -> BaseController.index",
        "GET /v1/orders/{id} -> API.OrdersController.show",
        "GET /blog/posts -> Blog.PostsController.index",
    }


def test_filters_are_guards(repo):
    body = """
      include Audited
      skip_before_action :sign_in, only: :index
      before_action :load, except: [:index, :create]
      prepend_before_action :first, only: :create
    """
    files = app(
        "resources :orders\nconstraints(Staff) { get 'x', to: 'orders#index' }",
        base=controller("Base", "", "before_action :sign_in"),
        orders=controller("Orders", "index show create", body, "BaseController"),
    )
    files["lib/more.rb"] = (
        "module Audited\nincluded { before_action :audit }\nend\nclass Staff; end"
    )
    assert entries(repo, files) == {
        "GET /orders -> OrdersController.index [audit]",
        "GET /orders/{id} -> OrdersController.show [sign_in, audit, load]",
        "POST /orders -> OrdersController.create [first, sign_in, audit]",
        "GET /x -> OrdersController.index [Staff, audit]",
    }


def test_symbols_lead_to_what_they_name(repo):
    files = {
        "config/routes.rb": """Rails.application.routes.draw do
          get "a", to: "orders#show"  # -> @OrdersController.show
        end""",
        "app/all.rb": """
class OrdersController < ActionController::Base
  before_action :load, only: :show  # -> @OrdersController.load
  rescue_from KeyError, with: :show  # -> @OrdersController.show
  def show; end
  def load; end
end
class Order < ActiveRecord::Base
  belongs_to :parent, class_name: "Order"  # -> @Order
  after_save :notify, if: :paid?  # -> @Order.notify, @Order.paid?
  validates :notify, presence: true
  def notify
    ShipJob.set(wait: 5).perform_later(self)  # -> @ShipJob.perform
    SyncJob.perform_async  # -> @SyncJob.perform
    Post.sent(self).deliver_later  # -> @Post.sent
    Plain.perform_later
  end
  def paid?; end
end
class ShipJob < ActiveJob::Base
  def perform; end
end
class SyncJob
  include Sidekiq::Job
  def perform; end
end
class Post < ActionMailer::Base
  def sent; end
end
class Plain
  def self.before_run(name); end
  before_run :perform
  def perform; end
end
""",
    }
    check(repo, files, ("framework",))


def test_requests(repo):
    files = app("resources :orders", orders=controller("Orders")) | {
        "app/helpers/links.rb": """module Links
          def a(order) = edit_order_url(order)  # => GET /orders/{id}/edit
          def b = Rails.application.routes.url_helpers.orders_path  # => GET /orders
          def c(other) = other.orders_path
          def d = new_order_path
          def new_order_path; end
        end""",
        "app/models/shop.rb": "class Shop < ActiveRecord::Base\ndef a = order_url\nend",
        "test/integration/orders_test.rb": """class OrdersTest < ActionDispatch::IntegrationTest
          test "all" do
            post orders_path, params: {}  # => POST /orders
            assert_redirected_to order_path(1)
            delete "/orders/#{@order.id}"  # => DELETE /orders/{id}
            cache.get "/orders"
          end
        end""",
        "spec/requests/orders_spec.rb": """RSpec.describe "orders" do
          let(:url) { order_path(1) }
          it("updates") { put url }  # => PUT /orders/{id}
          it("opens") { visit "/orders/new" }  # => GET /orders/new
        end""",
        "spec/controllers/orders_controller_spec.rb": """describe OrdersController do
          it("shows") { get :show, params: {id: 1} }  # => GET /orders/{id}
        end""",
    }
    check_requests(repo, files)


MODELS = {
    "app/models/application_record.rb": """
class ApplicationRecord < ActiveRecord::Base
  self.abstract_class = true
end
class Person < ApplicationRecord
  has_many :purchases, class_name: "Shop::Order"
  has_many :goods, through: :purchases, source: :item
  belongs_to :owner, polymorphic: true
end
class Admin < Person; end
module Shop
  def self.table_name_prefix = "shop_"
  class Order < ApplicationRecord
    belongs_to :item
  end
end
class Item < ApplicationRecord
  self.table_name = "#{table_name_prefix}stock"
end
class Plain; end
""",
    "db/migrate/1_first.rb": """class First < ActiveRecord::Migration[7.1]
  def up
    create_table :people do |t|
      t.string :name, :nick, null: false
      t.references :owner, polymorphic: true
      t.index :name
    end
    create_table(:stock, id: false) { |t| t.column :code, :string }
    create_table :gone
  end
  def down = drop_table(:people)
end""",
    "db/migrate/2_second.rb": """class Second < ActiveRecord::Migration[7.1]
  def change
    remove_column :people, :nick, :string
    rename_column :people, :name, :title
    add_reference :stock, :maker
    drop_table :gone
  end
end""",
}


def test_models_from_migrations(repo):
    assert models(repo, MODELS) == {
        "Person people (id, title, owner_id, owner_type) -> Order, Item",
        "Admin people (id, title, owner_id, owner_type) -> Order, Item",
        "Order shop_orders () -> Item",
        "Item stock (code, maker_id)",
    }


def test_the_schema_takes_the_place_of_migrations(repo):
    schema = """ActiveRecord::Schema[7.1].define(version: 2) do
      create_table "shop_orders", force: :cascade do |t|
        t.integer "total", default: -> { rand }
        t.index ["total"], name: "by_total"
      end
    end"""
    found = models(repo, MODELS | {"db/schema.rb": schema})
    assert {"Order shop_orders (id, total) -> Item", "Item stock ()"} < found


def test_a_patched_base_is_still_the_librarys(repo):
    patch = "module ActiveRecord\n  class Base\n    def stamp; end\n  end\nend"
    files = MODELS | {
        "config/patches.rb": patch,
        "lib/more/x.rb": "class Item < ApplicationRecord; end",
    }
    assert {m for m in models(repo, files) if m.startswith("Item")} == {
        "Item stock (code, maker_id)"
    }


def test_tasks(repo):
    tasks = """namespace :db do
      desc "Fill it"
      task fill: :environment do
        puts 1
      end
      task :all, [:size] => :fill
    end
    Other.task :no"""
    assert entries(repo, {"lib/tasks/db.rake": tasks, "lib/a.rb": "task :no"}) == {
        "command rake db:fill -> <inline>",
        "command rake db:all -> ?",
    }


def test_the_environment(repo):
    source = """ENV["A"]; ENV.fetch("B", 5); ENV.fetch("C") { "x" }; ENV["D"] || "y"; ENV["E"] = "1"
    module Own
      ENV = {}
      ENV["F"]
    end"""
    assert settings(repo, {"a.rb": source}) == {"A", "B=5", "C=x", "D=y"}


def test_clients(repo):
    source = """class Api
      include HTTParty
      base_uri "a.example.com/v1"
      def one = self.class.get("/one")
      def two = Net::HTTP.get(URI("https://b.example.com/two/#{id}"))
      def three = Net::HTTP::Post.new(URI.parse("https://c.example.com/three"))
      def connection = @connection ||= Faraday.new(url: "https://d.example.com")
      def four = connection.put("/four")
      def five = Cache.get("/five")
    end"""
    assert services(repo, {"a.rb": source}) == {
        "a.example.com GET /v1/one",
        "b.example.com GET /two/{?}",
        "c.example.com POST /three",
        "d.example.com PUT /four",
    }
