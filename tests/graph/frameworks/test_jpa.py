from framework_support import models
from graph_support import check, edges

JPA = "import jakarta.persistence.*;\n"


def test_entities_with_their_bases_parts_and_relations(repo):
    code = """
class Plain { String lost; }
@MappedSuperclass class Base extends Plain { @Id Long id; }
@Embeddable class Address { String street; }
@Entity @Table(name = "`orders`") class Order extends Base {
    static final long VERSION = 1;
    transient int cached;
    @Transient int shown;
    @Embedded Address address;
    @OneToMany java.util.List<OrderLine> lines;
    private Buyer buyer;
    @ManyToOne Buyer getBuyer() { return buyer; }
}
@Entity class OrderLine extends Base { @Column(name = "n") int count; }
@Entity class GiftLine extends OrderLine { String note; }
@Entity(name = "Customer") class Buyer { @OneToMany(targetEntity = Order.class) Object orders; }
"""
    files = {"Shop.java": JPA + code, "a/No.java": "package a; import x.*; @Entity class No {}"}
    assert models(repo, files) == {
        "Order orders (id, street) -> OrderLine, Buyer",
        "OrderLine order_line (id, count)",
        "GiftLine order_line (id, count, note)",
        "Buyer customer () -> Order",
    }


def test_kotlin_entities(repo):
    code = """
import javax.persistence.*
@Entity
class Pet(@Id val id: Long, @ManyToOne val mother: Pet?, unkept: Int) {
    var name: String = ""
    val label: String
        get() = name
    companion object {
        val NONE = 0
    }
}"""
    assert models(repo, {"Pet.kt": code}) == {"Pet pet (id, name) -> Pet"}


def test_a_call_on_a_repository_uses_its_entity(repo):
    code = """
import org.springframework.data.jpa.repository.*;
@Entity class Order {}
interface Base<T> extends JpaRepository<T, Long> {}
interface Orders extends Base<Order> { int countByPaid(boolean paid); }
interface Others extends other.Store<Order> {}
class Shop {
    void clear(Orders orders) { orders.deleteAll(); }
    void other(Others others) { others.deleteAll(); }
}"""
    found = edges(repo, {"S.java": JPA + code}, "reference")
    assert {
        "S.java:Shop.clear -> S.java:Order",
        "S.java:Orders.countByPaid -> S.java:Order",
    } <= found
    assert "S.java:Shop.other -> S.java:Order" not in found


def test_what_a_repository_inherits_gives_its_entity(repo):
    code = """
import org.springframework.data.jpa.repository.JpaRepository;
class Order { void pay() {} }
class Bill { void pay() {} }
interface Orders extends JpaRepository<Order, Long> {}
class Shop {
    void all(Orders orders) {
        orders.findById(1).orElseThrow().pay(); // -> Order.pay
        orders.findAll().forEach(each -> each.pay()); // -> Order.pay
        orders.getReferenceById(1).pay(); // -> Order.pay
    }
}"""
    check(repo, {"Shop.java": code})
