from framework_support import check_requests, entries, models

APP = {
    "src/Controllers.php": r"""<?php namespace App;
use Symfony\Bundle\FrameworkBundle\Controller\AbstractController;
use Symfony\Component\Console\Attribute\AsCommand;
use Symfony\Component\Routing\Attribute\Route;
use Symfony\Component\Security\Http\Attribute\IsGranted;

#[Route('/orders', name: 'order_'), IsGranted('ROLE_USER')]
class Orders extends AbstractController {
    #[Route('/{id<\d+>}', name: 'show', methods: ['GET'])]
    function show() {}

    /**
     * @Route("/new", name="new", methods={"POST", "PUT"}, requirements={"a": "(b)"})
     */
    function add() {
        return $this->redirectToRoute('order_show');  // => GET /orders/{id}
    }
}
#[Route(path: ['en' => '/about', 'de' => '/ueber'])]
class About { function __invoke() {} }
#[AsCommand(name: 'app:sweep')]
class Sweep { function execute() {} }
""",
    "src/Other.php": r"""<?php namespace Other;
class Pages {
    /** @Route("/no") */
    #[Route('/no')]
    function show() {}
}""",
    "tests/OrdersTest.php": r"""<?php
class OrdersTest extends \Symfony\Bundle\FrameworkBundle\Test\WebTestCase {
    function testAdd() {
        $client = static::createClient();
        $client->request('POST', '/orders/new');  // => POST /orders/new
    }
}""",
}


def test_routes_and_commands(repo):
    assert entries(repo, APP) == {
        "GET /orders/{id} -> Orders.show [IsGranted ROLE_USER]",
        "POST /orders/new -> Orders.add [IsGranted ROLE_USER]",
        "PUT /orders/new -> Orders.add [IsGranted ROLE_USER]",
        "ANY /about -> About.__invoke",
        "ANY /ueber -> About.__invoke",
        "command app:sweep -> Sweep.execute",
    }


def test_requests(repo):
    check_requests(repo, APP)


def test_entities(repo):
    source = r"""<?php namespace App;
use Doctrine\ORM\Mapping as ORM;
#[ORM\Entity, ORM\Table(name: 'orders')]
class Order {
    #[ORM\Id, ORM\Column] private ?int $id = null;
    #[ORM\Column(name: 'sum')] private int $total;
    #[ORM\ManyToOne] private ?Buyer $buyer = null;
    private $cached;
}
/** @ORM\Entity() */
class Buyer {
    /** @ORM\Column(type="string") */
    private $fullName;
    /** @ORM\OneToMany(targetEntity=Order::class, mappedBy="buyer") */
    private $orders;
}
#[Entity] class Plain {}"""
    assert models(repo, {"a.php": source}) == {
        "Order orders (id, sum, buyer_id) -> Buyer",
        "Buyer buyer (full_name) -> Order",
    }


def test_the_configuration_puts_a_prefix_before_a_folder(repo):
    rows = ["shop:", "  resource: {path: ../src/}", "  prefix: /{_locale}/%shop.name%", ""]
    rows += ["other:", "  resource: ../lib/", "  prefix: /no"]
    for text in ("\n".join(rows), "\ufeff" + "\r\n".join(rows)):
        found = entries(repo, APP | {"config/routes.yaml": text})
        assert {each for each in found if "/about" in each} == {
            "ANY /{_locale}/{?}/about -> About.__invoke"
        }
    assert "ANY /about -> About.__invoke" in entries(repo, {"config/routes.yaml": "a: [half"})
