# The rules under which redis.txt was written.
rules:
  sliding: {match: none, limit: 10/min}
  coarse:  {match: none, limit: 1000/h}
  fixed:   {match: none, limit: 10/h fixed}
  bucket:  {match: none, limit: 1/min burst 10}
  paced:   {match: none, limit: 1/min paced}
  monthly: {match: none, limit: 10000/month}
  login:   {match: none, limit: 1/h, ban: [15min, 1d], ban-after: 2}
  tuned:   {match: none, limit: 100/min}
  ip:      {match: /ip, limit: 1/h}
  key:     {match: /key, limit: 1/h, by: "header:X-Api-Key"}
  joined:  {match: /joined, limit: 1/h, by: "ip + query:name"}
  global:  {match: /global, limit: 1/h, by: global}
  sale:    {match: /sale, limit: 1/min paced, by: global, fallback: waiting-room}
  prices:  {match: /prices, limit: 1/h, by: global, fallback: shared-cache}
