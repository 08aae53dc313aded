# The demo's page makes a tab of each rule here, and takes its words from the comment above it.

headers: x-ratelimit, ietf

rules:
  # Overload: In two equal shops, a 2-second export and the product page share 8 connections.
  # A script asks each for 20 exports a second. In one of them, Weir runs only 6 at a time.
  export:
    match: GET /twins/on/export
    concurrency: 6

  # Sliding window: Never more than 10 searches in any 10 seconds.
  # Each permit comes back 10 seconds after it was spent.
  search:
    match: GET /api/search
    limit: 10/10s

  # Token bucket: A shopper may add 8 items at once, and then one each second.
  # A pause fills the bucket again.
  cart:
    match: POST /api/cart
    limit: 1/s burst 8

  # Fixed window: 5 coupon tries in each quarter of a minute on the clock.
  # All 5 come back together when the next quarter begins.
  coupons:
    match: POST /api/coupons
    limit: 5/15s fixed

  # Leaky bucket: The warehouse takes one order every 2 seconds, over all shoppers.
  # A pause saves nothing up.
  orders:
    match: POST /api/orders
    by: global
    limit: 1/2s paced

  # Shorter list: Past 6 requests in 5 seconds, the request still reaches the shop,
  # marked as degraded, and the shop lists 2 products instead of 6.
  products:
    match: GET /api/products
    limit: 6/5s
    fallback: proceed

  # Static file: Past 4 requests in 5 seconds, Weir answers with the standing offer
  # from a file, and the shop does no work.
  offers:
    match: GET /api/offers
    limit: 4/5s
    fallback: file:/WEB-INF/offers.json 200
