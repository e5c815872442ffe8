from framework_support import models
from graph_support import edges

SHOP = {
    "Model.cs": """
using System.ComponentModel.DataAnnotations.Schema;
enum State { Open }
abstract class Base { public int Id { get; set; } }
class Address { public string Street { get; set; } }
class Order : Base {
    public static int Count { get; set; }
    private readonly List<Line> lines;
    public State State { get; set; }
    public byte[] Stamp { get; set; }
    public Address Address { get; set; }
    public Buyer? Buyer { get; set; }
    public IReadOnlyCollection<Line> Lines => lines;
    public int Total => 0;
    public string Draft { get; set; }
    [NotMapped] public string Shown { get; set; }
    public void Pay() {}
}
[Table("lines")] partial class Line : Base { public int Size { get => 1; set {} } }
class Buyer : Base {}
class Coupon : Base { public int OrderId { get; set; } }
class View : Base {}""",
    "Context.cs": """
using Microsoft.EntityFrameworkCore;
using Microsoft.EntityFrameworkCore.Metadata.Builders;
class Shop : DbContext {
    public DbSet<Order> Orders => Set<Order>();
    protected override void OnModelCreating(ModelBuilder model) {
        model.Entity<Order>().Ignore(o => o.Draft);
        model.Entity<Order>(b => b.OwnsOne(o => o.Address, a => a.ToTable("no")));
    }
}
class Coupons : IEntityTypeConfiguration<Coupon> {
    public void Configure(EntityTypeBuilder<Coupon> builder) {
        builder.ToTable("coupons");
        builder.HasOne<Order>().WithMany().HasForeignKey(c => c.OrderId);
    }
}""",
    "Till.cs": """
class Till(Shop shop) {
    int Count() => shop.Orders.Count();
    async Task One() { (await shop.Orders.Include("a").FirstAsync(o => o.Id == 1)).Pay(); }
}""",
}


def test_entities_of_sets_navigations_and_configurations(repo):
    other = "using Other; class Box { public DbSet<View> Views { get; set; } }"
    assert models(repo, SHOP | {"Box.cs": other}) == {
        "Order Orders (Id, State, Stamp, Address_Street) -> Buyer, Line",
        "Line lines (Id, Size)",
        "Buyer Buyer (Id)",
        "Coupon coupons (Id, OrderId) -> Order",
    }


def test_a_query_uses_its_entity_and_gives_one(repo):
    assert "Till.cs:Till.Count -> Model.cs:Order" in edges(repo, SHOP, "reference")
    assert "Till.cs:Till.One -> Model.cs:Order.Pay" in edges(repo, {})
