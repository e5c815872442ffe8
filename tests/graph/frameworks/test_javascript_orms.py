"""Prisma, TypeORM, Sequelize, Mongoose and Drizzle."""

from framework_support import models
from graph_support import edges


def uses(repo, path):
    """The references from one file, as "caller -> target"."""
    found = [each.split(" -> ") for each in edges(repo, {}, "reference")]
    return {
        f"{source.partition(':')[2]} -> {target.partition(':')[2]}"
        for source, target in found
        if source.startswith(path) and not target.startswith(path)
    }


def test_prisma(repo):
    files = {
        "prisma/user.prisma": """
            // model Gone { id Int }
            model User {
              id    Int    @id
              url   String @default("http://a/{")
              role  Role
              posts BlogPost[]
              @@map("users")
            }
            enum Role {
              ADMIN
            }
        """,
        "prisma/post.prisma": """
            model BlogPost {
              userId Int
              user   User? @relation(fields: [userId], references: [id])
            }
        """,
        "prisma/migrations/1_a/migration.sql": 'CREATE TABLE "_PostToTag" ("A" int);',
        "a.ts": """
            import { PrismaClient } from "./generated/client";
            class Db extends PrismaClient {}
            const prisma = new PrismaClient();
            function list() { prisma.blogPost.findMany(); }
            function count(db: Db) { db.user.count(); }
            function both() { prisma.$transaction((tx) => tx.user.delete(x)); }
            function guessed(ctx) { ctx.db.user.findUnique(x); }
            function other(api) { api.user.create(x); }
        """,
    }
    assert models(repo, files) == {
        "User users (id, url, role) -> BlogPost",
        "BlogPost BlogPost (userId) -> User",
    }
    wanted = {"list -> BlogPost", "count -> User", "both -> User", "guessed -> User?"}
    assert uses(repo, "a.ts") == wanted


def test_typeorm(repo):
    files = {
        "m.ts": """
            import { Entity, ChildEntity, Column, PrimaryColumn, ManyToOne } from "typeorm";
            import { EntitySchema, JoinColumn, OneToMany } from "typeorm";
            import { Entity as Other } from "other";
            class Name { @Column() first: string; }
            abstract class Base { @PrimaryColumn() id: number; }
            @Entity({ name: "people" })
            export class User extends Base {
                @Column(() => Name) name: Name;
                @OneToMany("BlogPost", "user") posts: BlogPost[];
                greet() {}
            }
            @ChildEntity() class Admin extends User { @Column() level: number; }
            @Entity()
            export class BlogPost extends Base {
                @ManyToOne(() => User) @JoinColumn({ name: "by" }) user: User;
                draft: string;
            }
            @Other() class Not { @Column() id: number; }
            const Tag = new EntitySchema({
                name: "Tag", columns: { id: { type: Number } },
                relations: { posts: { type: "many-to-many", target: "BlogPost" } },
            });
        """,
        "a.ts": """
            import { DataSource, Repository } from "typeorm";
            import { BlogPost, User } from "./m";
            const posts = new DataSource({}).getRepository(BlogPost);
            function list() { posts.find(); }
            class Users extends Repository<User> { all() { this.find(); } }
            class Service {
                constructor(private users: Repository<User>) {}
                async one() { (await this.users.findOneBy({})).greet(); }
                async many() { for (const each of await this.users.find()) each.greet(); }
            }
        """,
    }
    assert models(repo, files) == {
        "User people (id, nameFirst) -> BlogPost",
        "Admin people (id, nameFirst, level) -> BlogPost",
        "BlogPost blog_post (id, by) -> User",
        "Tag tag (id) -> BlogPost",
    }
    assert {"list -> BlogPost", "Users.all -> User", "Service.one -> User"} <= uses(repo, "a.ts")
    typed = {f"a.ts:Service.{name} -> m.ts:User.greet" for name in ("one", "many")}
    assert typed <= edges(repo, {})


def test_sequelize(repo):
    files = {
        "user.js": """
            const { Model, DataTypes } = require("sequelize");
            class User extends Model {
                static associate(models) { this.hasMany(models.Post, { foreignKey: "userId" }); }
                greet() {}
            }
            User.init(
                { name: DataTypes.STRING(9), full: { type: DataTypes.VIRTUAL } },
                { tableName: "people", timestamps: false },
            );
            module.exports = User;
        """,
        "post.js": """
            module.exports = (db, types) => {
                const Post = db.define("Post", { key: { type: types.UUID, primaryKey: true } });
                Post.associate = (models) => Post.belongsTo(models.User, { foreignKey: "userId" });
                db.define("Not", { a: 1 });
                return Post;
            };
        """,
        "tag.ts": """
            import { Table, Column, Model, BelongsToMany } from "sequelize-typescript";
            @Table({ underscored: true, timestamps: false })
            class PostTag extends Model {
                @Column name: string;
                @BelongsToMany(() => Post, "x") posts: Post[];
            }
        """,
        "index.js": """
            const db = {};
            for (const model of load()) db[model.name] = model;
            db.Post.belongsToMany(db.PostTag, { through: "x" });
            module.exports = db;
        """,
        "a.js": """
            const User = require("./user");
            const { PostTag } = require("./index");
            function tags() { PostTag.findAll(); }
            async function one() { (await User.findByPk(1)).greet(); }
            function list(models) { models.Post.findAll(); }
        """,
    }
    assert models(repo, files) == {
        "User people (id, name) -> Post",
        "Post Posts (key, createdAt, updatedAt, userId) -> PostTag, User",
        "PostTag post_tags (id, name) -> Post",
    }
    assert {"list -> exports?", "tags -> PostTag?"} <= uses(repo, "a.js")
    assert "a.js:one -> user.js:User.greet" in edges(repo, {})


def test_mongoose(repo):
    files = {
        "m.js": """
            import mongoose, { Schema } from "mongoose";
            const line = new Schema({ item: { type: Schema.Types.ObjectId, ref: "Cat" } });
            const schema = mongoose.Schema({ total: Number, lines: [line] }, { timestamps: true });
            export const Order = mongoose.models.Order || mongoose.model("Order", schema);
            export const Gift = Order.discriminator("Gift", new Schema({ to: String }));
            other.model("Not", schema);
        """,
        "cat.ts": """
            import { MongooseModule, Prop, Schema, SchemaFactory } from "@nestjs/mongoose";
            @Schema() class Collar { @Prop() size: number; }
            @Schema({ collection: "pets" })
            export class Cat { @Prop() collar: Collar; @Prop({ ref: "Order" }) order: string; }
            const schema = SchemaFactory.createForClass(Cat);
            MongooseModule.forFeature([{ name: Cat.name, schema }]);
        """,
        "a.ts": """
            import mongoose, { Model } from "mongoose";
            import { Cat } from "./cat";
            const Order = mongoose.model("Order");
            function list() { Order.find(); }
            class Cats { constructor(private cats: Model<Cat>) {} all() { this.cats.find(); } }
        """,
    }
    assert models(repo, files) >= {
        "Order orders (total, lines, createdAt, updatedAt) -> Cat",
        "Gift orders (total, lines, to, createdAt, updatedAt) -> Cat",
        "Cat pets (collar, order) -> Order",
    }
    assert len(models(repo, {})) == 3
    assert {"list -> Order", "Cats.all -> Cat"} <= uses(repo, "a.ts")


def test_drizzle(repo):
    files = {
        "m.ts": """
            import { relations } from "drizzle-orm";
            import { foreignKey, integer, pgTable, pgTableCreator } from "drizzle-orm/pg-core";
            const stamps = { at: integer() };
            const createTable = pgTableCreator((name) => `app_${name}`);
            export const users = pgTable("people", { id: integer().primaryKey(), ...stamps });
            export const posts = createTable(
                "post",
                (d) => ({ by: d.integer().notNull().references(() => users.id), up: d.integer() }),
                (t) => [foreignKey({ columns: [t.up], foreignColumns: [t.id] })],
            );
            relations(users, ({ many }) => ({ posts: many(posts) }));
            otherTable("not", {});
        """,
        "drizzle/0000_a.sql": 'CREATE TABLE "people" (id int); CREATE TABLE "app_post" (id int);',
        "a.ts": """
            import { drizzle } from "drizzle-orm/node-postgres";
            const db = drizzle("");
            function list() { db.query.posts.findMany(); }
        """,
    }
    assert models(repo, files) == {
        "users people (at, id) -> posts",
        "posts app_post (by, up) -> users, posts",
    }
    assert uses(repo, "a.ts") == {"list -> posts"}
