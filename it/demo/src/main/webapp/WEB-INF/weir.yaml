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

  # Login ban: Only wrong passwords count. After 3 in 15 seconds, one more try bans
  # this name at this address for 30 seconds, and the next time for 2 minutes.
  login:
    match: POST /api/login
    by: ip + form:username
    limit: 3/15s
    count: 401
    ban: 30s, 2min

  # Cached: Past 4 requests in 5 seconds, or when the backend fails, Weir answers
  # with the last good prices, and says how old they are.
  prices:
    match: GET /api/prices
    limit: 4/5s
    fallback: shared-cache

  # Shorter list: Past the limit, or once failures have opened the breaker, the request
  # still reaches the shop, marked as degraded. It lists 2 products that it knows by heart.
  products:
    match: GET /api/products
    limit: 6/5s
    breaker:
      minimum-calls: 3
      window: 5s
      open-for: 5s
      probes: 1
    fallback: proceed

  # Waiting room: The sale lets one visitor in every 2 seconds, and gives the others
  # a place in the queue. Send a burst to make a crowd, then join it in a new tab.
  sale:
    match: GET /sale.html
    by: global
    limit: 1/2s paced
    fallback: waiting-room:10min

  # Redirect: Past the limit, or once failures have opened the breaker, Weir sends
  # the caller from the live stock of each store to a plain list of stores.
  stock:
    match: GET /api/stock
    limit: 4/5s
    breaker:
      minimum-calls: 3
      window: 5s
      open-for: 5s
      probes: 1
    fallback: redirect:/stores.json

  # Static file: Past 4 requests in 5 seconds, Weir answers with the standing offer
  # from a file. When the backend fails, the same file goes out as a 503.
  offers:
    match: GET /api/offers
    limit: 4/5s
    fallback: file:/WEB-INF/offers.json 200

  # Export later: Past the limit, or once failures have opened the breaker, the shop
  # queues the export and answers 202. The page polls for it. Only 5 may wait.
  reports:
    match: POST /api/reports
    limit: 2/10s
    breaker:
      minimum-calls: 3
      window: 5s
      open-for: 5s
      probes: 1
    fallback: proceed
