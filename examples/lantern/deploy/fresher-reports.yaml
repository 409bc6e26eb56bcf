# The replica lags by a minute, and the sales dashboard should not.
services:
  reports:
    environment:
      DATABASE_URL: postgres://reports@orders-db/orders
