"""Ruby's data symbols, references, implicit calls and tests."""

import pytest

from graph_support import check, check_uses, edges, graph_of, symbols
from trimmrog.graph.facts import Text
from trimmrog.graph.languages import load
from trimmrog.graph.queries.lookup import Lookup, NoSingleMatch


def test_what_is_a_symbol(repo):
    source = """
$verbose = false
$stdout = nil
local = 1
module Shop
  LOW, HIGH = 1, 2
  class Till
    @@opened = 0
    def reset = @cash = 0
    def initialize
      @cash = 5
    end
  end
end
Shop::Till::RATE = 3
"""
    assert symbols(repo, {"a.rb": source}) == {
        "$verbose": "variable",
        "Shop": "class",
        "Shop.LOW": "constant",
        "Shop.HIGH": "constant",
        "Shop.Till": "class",
        "Shop.Till.@@opened": "field",
        "Shop.Till.@cash": "field",
        "Shop.Till.reset": "method",
        "Shop.Till.initialize": "constructor",
        "Shop.Till.RATE": "constant",
    }
    with graph_of(repo) as graph:
        assert graph.symbols("a.rb")["Shop.Till.@cash<0>"].line == 10


def test_reads_and_writes(repo):
    till = """
$verbose = false
class Till
  RATE = 3
  private_constant :RATE  # -> &Till.RATE
  attr_accessor :cash  # -> &Till.@cash
  def initialize
    @cash = RATE  # -> &Till.RATE
    @last_sale = nil
  end
  def empty = @cash = 0  # -> &Till.@cash
  def rate = self.class::RATE  # -> &Till.RATE
  def self.cash = @cash
end
Register = Till  # -> &Till
"""
    other = """
class Kiosk < Till  # -> &Till
  def report = "#{@cash} #{RATE} #{$verbose}"  # -> &Till.@cash, &Till.RATE, &$verbose
end
class Stranger
  def report = [@last_sale, RATE]
  class Till::Drawer  # -> &Till
    def rate = Till::RATE  # -> &Till, &Till.RATE
  end
end
module Audit
  def report = @last_sale  # -> &Till.@last_sale?
end
Till::RATE  # -> &Till, &Till.RATE
Register.new  # -> &Register, Till
"""
    check_uses(repo, {"till.rb": till, "other.rb": other})


def test_a_namespace_with_no_file_of_its_own_is_not_used_on_the_way(repo):
    files = {
        "a.rb": "module Admin\n  A = 1\nend\n",
        "b.rb": "module Admin\n  B = 1\nend\n",
        "c.rb": "Admin::B  # -> &Admin.B\n",
    }
    check_uses(repo, files)


def test_implicit_calls(repo):
    source = """
class Short < StandardError; end
class Money
  include Comparable
  def +(other) = self
  def -@ = self
  def <=>(other) = 0
  def [](key) = 0
  def []=(key, value); end
  def each; end
  def to_s = ""
end
def settle(unknown)
  sum = Money.new  # -> Money
  sum += -sum  # -> ~Money.+, ~Money.-@
  sum < sum  # -> ~Money.<=>
  sum[:a] ||= 1  # -> ~Money.[], ~Money.[]=
  for coin in sum do end  # -> ~Money.each
  unknown <=> sum
  raise Short, "#{sum}"  # -> &Short, ~Short, ~Money.to_s
end
"""
    check_uses(repo, {"a.rb": source})


def test_a_test_of_the_class_narrows(repo):
    source = """
class Pdf; def render; end; end
class Csv; def render; end; end
def show(doc, other)
  doc.render if doc.kind_of?(Pdf)  # -> Pdf.render
  doc.render unless doc.is_a?(Pdf)
  Csv === doc && doc.render  # -> Csv.render
  doc.is_a?(Csv) || doc.render
  doc.render if doc in Csv  # -> Csv.render
  case other
  in Pdf(pages:) | Csv then other.render  # -> Pdf.render, Csv.render
  in [Pdf => first] then first.render  # -> Pdf.render
  in [Pdf] then other.render
  end
  raise "no" if !doc.instance_of?(Csv)
  doc.render  # -> Csv.render
end
"""
    check(repo, {"a.rb": source})


def test_prepended_modules_come_first(repo):
    files = {
        "mailer.rb": """
class Base; def deliver; end; end
class Mailer < Base
  prepend Retrying
  def deliver = super  # -> Base.deliver
  def sign; end
  def run = deliver  # -> Retrying.deliver
end
class Digest < Mailer
  def deliver = super  # -> Retrying.deliver
end
Mailer.new.sign  # -> Mailer, Signing.sign
""",
        "retrying.rb": "module Retrying\n  def deliver = super()  # -> Mailer.deliver\nend\n",
        "signing.rb": """
module Signing
  def sign = super  # -> Mailer.sign
end
Mailer.prepend Signing
module Other
  module Retrying
    def deliver = super
  end
end
""",
        "test/stub.rb": "module Stub\n  def sign; end\nend\nMailer.prepend Stub\n",
    }
    check(repo, files)


def test_a_class_falls_back_on_top_level_methods(repo):
    files = {
        "util.rb": "def banner = Page.new  # -> Page\ndef title; end\n",
        "tasks.rake": "def cleanup; end\n",
        "test/helper.rb": "def fixture; end\n",
        "page.rb": """
class Page
  def title; end
  def self.draw = banner.title  # -> banner, Page.title
  def draw = [title, cleanup, fixture]  # -> Page.title
end
class View < Library::Base
  def draw = title
end
""",
    }
    check(repo, files)


SPEC = """
module Shop
  RSpec.describe Cart do  # -> &Shop.Cart
    let(:made) { described_class.open }  # -> &Shop.Cart, Shop.Cart.open
    before { described_class::MOST }  # -> &Shop.Cart, &Shop.Cart.MOST
    before { @cart = made }
    it "starts empty" do
      subject.size  # -> Shop.Cart.size
      @cart.size  # -> Shop.Cart.size
    end
    describe Shelf do  # -> &Shop.Shelf
      subject(:shelf) { described_class.new }  # -> &Shop.Shelf, Shop.Shelf
      it { subject.size }  # -> Shop.Shelf.size
      it("is named") { shelf.size }  # -> Shop.Shelf.size
    end
  end
end
"""


def test_rspec(repo):
    shop = """
module Shop
  class Cart
    MOST = 9
    def self.open = new  # -> Shop.Cart
    def size; end
  end
  class Shelf; def size; end; end
end
"""
    check_uses(repo, {"shop.rb": shop, "spec/a_spec.rb": SPEC})
    callers = {edge.partition(" -> ")[0] for edge in edges(repo, {}) if edge.startswith("spec/")}
    titles = "Cart", "starts empty", "Shelf", "is named"
    assert callers == {f'spec/a_spec.rb:"{title}"' for title in titles}


def test_class_and_instance_methods_are_asked_for_apart(repo):
    source = "class Api\n  def self.get; end\n  def get = @token = 1\nend\n"
    with graph_of(repo, {"a.rb": source}) as graph:
        find = Lookup(graph, repo.root, repo.root).symbol
        for text, line in {"Api::get": 2, "Api#get": 3, "a.rb:2": 2, "Api.token": 3}.items():
            assert [symbol.line for symbol in find(text).overloads] == [line]
        with pytest.raises(NoSingleMatch) as refusal:
            find("Api.get")
        assert refusal.value.candidates == ["a.rb:2", "a.rb:3"]


def test_facts_keep_strings_and_keywords():
    facts = load("ruby").extract(b'get "/a", to: :show\n', ".rb")
    (site,) = facts.uses.sites[""]
    assert site.use.args == (Text("String", "/a"), Text("Symbol", "show"))
    assert site.use.keywords == ("to",)
