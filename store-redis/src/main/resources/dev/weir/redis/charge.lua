-- Decides a batch of requests, each all or nothing, with one TIME, one MGET and one SET for each
-- key that changed. It is the twin of Ledger and Bucket in core. ChargeBatch has the wire format.
--
-- Times are microseconds. Numbers travel as doubles, since Lua's text keeps only 14 digits.
-- A value that is not ours counts as absent, and is replaced.

local pack, peek, sub, byte = struct.pack, struct.unpack, string.sub, string.byte
local floor, min, max = math.floor, math.min, math.max

local SLIDING, SHORT_WINDOW, LONG_WINDOW, BUCKET = 1, 2, 3, 4
local TAKE, REFUND, LAST = 0, 2, 8
local LEDGER_TAG, BUCKET_TAG = 0x4c, 0x42
local FIRST_ENTRY, EXACT, SERIALS, MAX_COUNT = 10, 2 ^ 53, 2 ^ 52, 1e15 - 1

local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]

local input = ARGV[1]
local counters, values, lives = {}, {}, {}

local function save(key, value, life)
  values[key], lives[key] = value, life
end

-- A ledger is its tag, its total, and (expiry, count) pairs, oldest first.

-- Writes the live entries again, each as `change` returns it. Only the rare paths come here.
local function rewrite(key, change)
  local value, pairs, total, newest, count = values[key], {}, 0, now, 0
  for at = FIRST_ENTRY, #value, 16 do
    local expiry, permits = change(peek('>dd', value, at))
    if expiry > now and permits > 0 then
      count = expiry == newest and count + permits or permits
      pairs[expiry == newest and #pairs or #pairs + 1] = pack('>dd', expiry, count)
      total, newest = total + permits, expiry
    end
  end
  save(key, pack('>Bd', LEDGER_TAG, total) .. table.concat(pairs), newest - now)
end

-- Returns the usage as Charge.reportWindow takes it, and where the live entries begin.
local function readLedger(counter, key, cost)
  local value = values[key]
  local size = value and #value or 0
  if size < 25 or size % 16 ~= 9 then return 0, now, now end
  local tag, used, expiry, count = peek('>Bddd', value)
  local newest = size == 25 and expiry or peek('>d', value, size - 15)
  if tag ~= LEDGER_TAG or not (newest > now) then return 0, now, now end
  if newest > counter.latest then -- The clock was set back.
    rewrite(key, function(e, n) return min(counter.expiry, e), n end)
    return readLedger(counter, key, cost)
  end
  local first = FIRST_ENTRY
  while expiry <= now do
    used, first = used - count, first + 16
    expiry, count = peek('>dd', value, first)
  end
  if not (used >= 1 and used < EXACT and expiry <= newest) then return 0, now, now end
  if cost <= counter.capacity then
    local lacking, at = used + cost - counter.capacity - count, first + 16
    while lacking > 0 and at < size do
      expiry, count, at = peek('>dd', value, at)
      lacking = lacking - count
    end
  end
  return used, newest, expiry, first
end

local function takeFromLedger(counter, key, cost, used, newest, oldest, first)
  local expiry, count, kept = counter.expiry, cost, ''
  if used == 0 then
    oldest = expiry
  elseif newest >= expiry then
    local value = values[key]
    expiry, count, kept = newest, cost + peek('>d', value, #value - 7), sub(value, first, -17)
  else
    kept = sub(values[key], first)
  end
  save(key, pack('>Bd', LEDGER_TAG, used + cost) .. kept .. pack('>dd', expiry, count), expiry - now)
  return used + cost, expiry, oldest
end

local function refundToLedger(counter, key, cost, _, _, expiry)
  if readLedger(counter, key, 0) > 0 then
    rewrite(key, function(e, n) return e, e == expiry and n - cost or n end)
  end
end

-- A bucket is its tag, and its used, credit, stamp, serial and reserved. Bucket.java explains the
-- excess. Beside one, a reserved below 1 is the free permits plus one, times FREE: so small that
-- a version which knows no excess reads it as 0.

local FREE = 2 ^ -110

-- The quotient and remainder of (a * b + c) / d, exact where a double cannot hold the product.
local function divide(a, b, c, d)
  local sum = a * b + c
  if sum < EXACT then return floor(sum / d), sum % d end
  if sum / d >= SERIALS then return SERIALS, 0 end
  local quotient, rest, q, r = floor(c / d), c % d, floor(b / d), b % d
  while a > 0 do
    if a % 2 == 1 then
      quotient, rest = quotient + q, rest + r
      if rest >= d then quotient, rest = quotient + 1, rest - d end
    end
    a, q, r = floor(a / 2), 2 * q, 2 * r
    if r >= d then q, r = q + 1, r - d end
  end
  return quotient, rest
end

local function saveBucket(counter, key, level, excess, credit, serial)
  local used, reserved, life = level + excess, max(0, level - counter.capacity), counter.life
  if reserved == 0 and excess > 0 then reserved = (counter.capacity - level + 1) * FREE end
  if used > counter.capacity then life = life + (used - counter.capacity) * counter.period / counter.count end
  save(key, pack('>Bddddd', BUCKET_TAG, used, credit, now, serial, reserved), life)
end

-- Returns the usage as Charge.reportBucket takes it, and the excess.
local function readBucket(counter, key)
  local value = values[key]
  if not value or #value ~= 41 then return 0, 0, 0, 0 end
  local tag, used, credit, stamp, serial, reserved = peek('>Bddddd', value)
  if tag ~= BUCKET_TAG or not (used >= 0 and credit >= 0 and credit < counter.period and stamp >= 0
      and serial >= 0 and serial < SERIALS and reserved >= 0 and reserved < SERIALS
      and used - reserved <= MAX_COUNT and (reserved == 0 or used > reserved)) then
    return 0, 0, 0, 0
  end
  local offset = reserved > 0 and reserved < 1 and 1 - floor(reserved / FREE) or reserved
  local seen = max(0, min(used, counter.capacity + offset))
  if seen < used and reserved == 0 then credit = 0 end
  if stamp > now then -- The clock was set back.
    saveBucket(counter, key, seen, used - seen, credit, serial)
    return seen, credit, serial, used - seen
  end
  local drained, rest = divide(now - stamp, counter.count, credit, counter.period)
  if drained >= seen then return 0, 0, serial, max(0, used - drained) end
  return seen - drained, rest, serial, used - seen
end

local function takeFromBucket(counter, key, cost, used, credit, serial, excess)
  used, serial = used + cost, (serial + cost) % SERIALS
  saveBucket(counter, key, used, excess, credit, serial)
  return used, credit, serial
end

local function refundToBucket(counter, key, cost, takenAt, usedThen, serialThen, wait)
  if takenAt > now then return end
  local drained, fraction = divide(now - takenAt, counter.count, 0, counter.period)
  local used, credit, serial, excess = readBucket(counter, key)
  local beyond = max(0, cost - usedThen)
  if (drained >= usedThen and beyond == 0) or used + excess == 0 then return end
  local without, later = used - (cost - beyond), (serial - serialThen) % SERIALS
  if later > 0 and used > counter.capacity then return end
  local level, less = used, credit
  local function lowerTo(permits, part)
    if permits < level or (permits == level and part > less) then level, less = permits, part end
  end
  lowerTo(without + drained + (fraction > credit and 1 or 0), (credit - fraction) % counter.period)
  lowerTo(max(without, later), without > later and credit or 0)
  if later == 0 and wait > 0 and usedThen > counter.capacity then serial = (serial - cost) % SERIALS end
  saveBucket(counter, key, max(0, level), max(0, excess - beyond), level > 0 and less or 0, serial)
end

-- The counters of this batch.

local at = 2
for i = 1, byte(input) do
  local kind, capacity, a, b, c, d
  kind, capacity, a, b, c, d, at = peek('>Bddddd', input, at)
  if kind == BUCKET then
    counters[i] = { read = readBucket, take = takeFromBucket, refund = refundToBucket,
      capacity = capacity, period = a, count = b, life = c }
  else
    local expiry, latest
    if kind == SLIDING then -- a period, a grain and the life of a new permit
      expiry, latest = now + c + -(now + c) % b, now + a + floor(a / 60)
    elseif kind == SHORT_WINDOW then -- a period and the end of any one
      expiry = now + a - (now - b) % a
    elseif now < a or now >= c then -- a time and the three ends after it
      return pack('>d', now) -- The caller has guessed the time wrongly, and asks again.
    else
      expiry, latest = now < b and b or c, now < b and c or d
    end
    counters[i] = { read = readLedger, take = takeFromLedger, refund = refundToLedger,
      capacity = capacity, expiry = expiry, latest = latest or expiry }
  end
end

-- The requests, in order of arrival.

if #KEYS > 0 then values = redis.call('MGET', unpack(KEYS)) end

local output, written = { pack('>d', now) }, 1
local pending, top, fit = {}, 0, true
local size = #input
while at <= size do
  local flags, key, which, cost, wait
  flags, key, which, cost, wait, at = peek('>BHBdd', input, at)
  local counter, action = counters[which], flags % LAST
  if action == REFUND then
    local takenAt, usedThen, mark
    takenAt, usedThen, mark, at = peek('>ddd', input, at)
    if takenAt > 0 then counter.refund(counter, key, cost, takenAt, usedThen, mark, wait) end
  end
  local used, a, b, first = counter.read(counter, key, cost)
  local capacity = counter.capacity
  local lacking = used + cost - capacity
  if lacking > 0 and wait > 0 then lacking = lacking - divide(wait, counter.count, a, counter.period) end
  fit = fit and lacking <= 0 and cost <= capacity and capacity > 0
  pending[top + 1], pending[top + 2], pending[top + 3] = counter, key, cost
  pending[top + 4], pending[top + 5], pending[top + 6], pending[top + 7] = used, a, b, first or 0
  top = top + 7
  if flags >= LAST then
    for i = 1, top, 7 do
      counter, key, cost, used, a, b, first = unpack(pending, i, i + 6)
      if fit and action == TAKE and cost > 0 then
        used, a, b = counter.take(counter, key, cost, used, a, b, first)
      end
      written = written + 1
      output[written] = pack('>Bddd', fit and 1 or 0, used, a, b)
    end
    top, fit = 0, true
  end
end

-- Each value is written with its expiry, so no key can be left without one.

local millis = {}
for key, life in pairs(lives) do
  millis[life] = millis[life] or string.format('%.0f', floor(min(life, EXACT) / 1000) + 2)
  redis.call('SET', KEYS[key], values[key], 'PX', millis[life])
end
return table.concat(output)
