export { Api as ShopApi } from "./api";
