import pytest

from graph_support import check
from trimmrog.graph.facts.language import Module, Outside
from trimmrog.graph.languages.ruby import LANGUAGE
from trimmrog.graph.resolve.workspace import Listing, Workspace

BASE = """
module Shop
  class Base
    class Error < StandardError; end
    def initialize; end
    def save; end
    def self.build = new  # -> Shop.Base
    def self.table; end
  end
end
"""

CASES = {
    "constants": """
class Item; end
module Shop
  class Item < Base
    def fail! = Error.new  # -> Shop.Base.Error
    def twin = Item.new  # -> Shop.Item
    def other = ::Item.new  # -> Item
  end
end
class Shop::Cart
  def item = Item.new  # -> Item
  def base = Base.new
end
DEFAULT = Shop::Base.new  # -> Shop.Base
DEFAULT.save  # -> Shop.Base.save
""",
    "include at the top level": """
include Shop
class Report
  def rows = Base.table  # -> Shop.Base.table
end
""",
    "a namesake nearby is no guess": """
class Report
  def self.table; end
  def rows(source) = source.table
end
""",
    "reopening": """
class Shop::Base
  def touch = save  # -> Shop.Base.save
end
class String
  def shout; end
end
Shop::Base.build.touch  # -> Shop.Base.build, Shop.Base.touch
"a".strip.shout  # -> String.shout
""",
    "mixins and super": """
module Audit
  def self.included(base) = base.extend(ClassMethods)
  module ClassMethods
    def audited; end
  end
  def save; end
end
module Finder
  def lookup; end
end
module Util
  module_function
  def slug; end
end
class Order < Shop::Base
  include Audit
  extend Finder
  audited  # -> Audit.ClassMethods.audited
  def initialize = super()  # -> Shop.Base.initialize
  def save = super  # -> Audit.save
  class << self
    def table
      super  # -> Shop.Base.table
      lookup  # -> Finder.lookup
      save
    end
  end
end
Util.slug  # -> Util.slug
Order.save
Order.new.lookup  # -> Order
""",
    "attributes and locals": """
Point = Struct.new(:x) do
  def far? = x > 9  # -> Point.x
end
Size = Point.new(:y) do
  def big? = far? && y  # -> Point.far?, Size.y
end
class Order
  attr_accessor :base
  def_delegators :@base, :save  # -> Shop.Base.save
  alias store save  # -> Order.save
  def initialize
    @base = Shop::Base.new  # -> Shop.Base
  end
  def run(store)
    store
    base.save  # -> Order.base, Shop.Base.save
    self.base = nil  # -> Order.base=
    send(:store)  # -> Order.store
    [1].each { |base| base }
    base = 1
    base
  end
end
""",
    "blocks": """
class Shelf
  def initialize
    @all = []
    @all << Shop::Base.new  # -> Shop.Base
  end
  def visit
    @all.each { |one| yield one }
    @all.select { true }.each(&:save)  # -> Shop.Base.save
  end
end
Shelf.new.visit do |one|  # -> Shelf, Shelf.visit
  one.save  # -> Shop.Base.save
end
Shop::Base.new.tap do |made|  # -> Shop.Base
  made.save  # -> Shop.Base.save
end
describe "it" do
  let(:shelf) { Shelf.new }  # -> Shelf
  it("works") { shelf.visit }  # -> Shelf.visit
end
""",
    "libraries and guesses": """
class Log
  def write; end
  def roll_over; end
end
# @param log [Log]
def documented(log) = log.write  # -> Log.write
def unknown(thing)
  thing.write
  thing.roll_over  # -> Log.roll_over?
  File.open("a").roll_over
  documented thing  # -> documented
end
""",
    "broken source": """
def fine = Shop::Base.table  # -> Shop.Base.table
def broken(
""",
}


@pytest.mark.parametrize("case", CASES)
def test_calls(repo, case):
    check(repo, {"lib/shop/base.rb": BASE, "main.rb": CASES[case]})


def test_requires_follow_the_load_path():

    project = Workspace(Listing({"lib/shop/json.rb", "lib/shop.rb"}), None)
    wanted = {
        "shop/json": Module("lib/shop/json.rb"),
        "./shop/../shop/json": Module("lib/shop/json.rb"),
        "json": Outside("json"),
        "./gone": None,
    }
    assert {name: LANGUAGE.find_module(project, "lib/shop.rb", name) for name in wanted} == wanted


def test_outline():
    source = """# frozen_string_literal: true

# Sells things.

require_relative "stock"
# A till.
class Till
  # Rings up.
  # @return [Integer]
  def ring(a, b = 1); end
  private def drawer; end
  private
  attr_reader :cash
end
Till.new if __FILE__ == $0
"""

    facts = LANGUAGE.extract(source.encode(), ".rb")
    assert (facts.outline.doc, facts.outline.entry_points) == ("Sells things.", ("",))
    assert [statement.module for statement in facts.uses.imports] == ["./stock"]
    assert [(s.name, s.signature, s.doc, s.public) for s in facts.outline.symbols] == [
        ("Till", "class Till", "A till.", True),
        ("Till.ring", "def ring(a, b = 1)", "Rings up.", True),
        ("Till.drawer", "def drawer", "", False),
        ("Till.cash", "attr_reader :cash", "", False),
    ]
