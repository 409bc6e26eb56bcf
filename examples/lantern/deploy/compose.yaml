services:
  shop:
    image: lantern/shop:41
    ports: ["443:8443"]
    environment:
      DATABASE_URL: postgres://shop@orders-db/orders
      POSTMARK_URL: https://api.postmarkapp.com
  reports:
    image: lantern/reports:12
    environment:
      DATABASE_URL: postgres://reports@orders-replica/orders
  orders-db:
    image: postgres:17
  orders-replica:
    image: postgres:17
    environment:
      PRIMARY_HOST: orders-db
