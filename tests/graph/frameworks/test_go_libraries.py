from framework_support import entries, go, models, settings
from graph_support import graph_of

GORM = """
type Base struct { ID uint `gorm:"primaryKey"` }
type Address struct { City string }
type Options struct { Gift bool }
func (o *Options) Scan(value any) error { return nil }
type User struct {
	gorm.Model
	Name   string
	Home   Address `gorm:"embedded;embeddedPrefix:home_"`
	Orders []Order
	Token  string `gorm:"-"`
	secret string
}
type Order struct {
	Base
	Options Options
	UserID  uint
}
type Log struct { Text string }
func (Log) TableName() string { return "journal" }
type Category struct { Name string }
type Visit struct { Page string }
type Total struct { Sum int `gorm:"column:sum"` }
type UserView struct { User }
type OrderView struct { Order; Link string }
func run(db *gorm.DB) {
	db.AutoMigrate(&Category{}, &User{})
	var visits []Visit
	db.Where("page = ?", 1).Find(&visits)
	var totals []Total
	db.Model(&Order{}).Find(&totals)
}
"""


def test_gorm_models_are_told_from_other_structs(repo):
    assert models(repo, go("gorm.io/gorm", GORM)) == {
        "User users (ID, CreatedAt, UpdatedAt, DeletedAt, Name, home_City) -> Order",
        "Order orders (ID, Options, UserID)",
        "Log journal (Text)",
        "Category categories (Name)",
        "Visit visits (Page)",
    }


def test_a_gorm_query_uses_its_model(repo):
    files = go("gorm.io/gorm", GORM)
    line = files["main.go"].split("\n").index('\tdb.Where("page = ?", 1).Find(&visits)') + 1
    with graph_of(repo, files) as graph:
        assert line in [each.edge.line for each in graph.direct_callers("main.go")["Visit"]]


def test_another_library_has_no_gorm_models(repo):
    assert models(repo, go("example.org/gorm", GORM)) == set()


def test_cobra(repo):
    code = """
var root = &cobra.Command{Use: "shop"}
var serve = &cobra.Command{Use: "serve [port]", RunE: runServe}
func runServe(cmd *cobra.Command, args []string) error { return nil }
func orders() *cobra.Command {
	cmd := &cobra.Command{Use: "orders"}
	cmd.AddCommand(&cobra.Command{Use: "list", Run: func(*cobra.Command, []string) {}})
	drop := &cobra.Command{Use: "drop"}
	drop.RunE = runServe
	cmd.AddCommand(drop)
	return cmd
}
func init() { root.AddCommand(serve, orders()) }
"""
    assert entries(repo, go("github.com/spf13/cobra", code)) == {
        "command shop serve -> runServe",
        "command shop orders list -> <inline>",
        "command shop orders drop -> runServe",
    }


def test_settings(repo):
    code = """
const key = "TOKEN"
func env(name string) string { return os.Getenv(name) }
func load(unknown string) {
	os.LookupEnv(key)
	env("HOST")
	os.Getenv("APP_" + unknown)
	viper.SetDefault("port", 8080)
	v := viper.New()
	v.GetString("db.url")
	v.BindEnv("db.url", "DATABASE_URL")
}
"""
    assert settings(repo, go("os github.com/spf13/viper", code)) == {
        "TOKEN",
        "HOST",
        "config port=8080",
        "config db.url",
        "DATABASE_URL",
    }
