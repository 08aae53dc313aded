-- One use of a shelf: get, all, put, use or remove. RedisShelves has the arguments. Times are
-- milliseconds.
--
-- VALUES   hash: for each key its value and its weight in bytes, and the sum of the weights
-- ORDER    sorted set: the keys, by when they were put
-- ENDS     sorted set: the keys, by the end of their life
--
-- A value that is not ours is a miss. A shelf whose parts disagree is emptied.
--
-- A value may have users, the first of which holds it: it counts towards that client's share. A
-- full shelf takes from the client that holds most, by the same rule as EvictionOrder in memory.
--
-- USERS    hash: for each key its cost, serial and users, and for each holder the sum of its costs
-- HELD     sorted set: holder, serial and key as one text, so each holder's oldest comes first
-- HOLDERS  sorted set: the holders, by their sums
--
-- If these three disagree, only they are emptied. A call may come without them.

if #KEYS == 0 then return {} end -- a heartbeat

local VALUES, ORDER, ENDS, USERS, HELD, HOLDERS = unpack(KEYS)
local WEIGHT, TOTAL = '\255', '\254total' -- No key begins so, as keys are UTF-8.
local HEADER, HEADER_BYTES, TAG = '>Bdd', 17, 0x56
local NEVER, SWEEP = 2 ^ 53, 8
local USER, SERIAL, MOST_USERS = 8, 16, 8 -- The first two are lengths.
local USERS_BYTES = 640 -- what Redis spends on the users of one value
local SMALL_SHARES = 16
local MOST_STEPS = 1000 -- Counters wait while this runs, so a shelf shrinks in parts.

local action, key = ARGV[1], ARGV[2]
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local mostEntries, mostBytes = tonumber(ARGV[3]), tonumber(ARGV[4])
local count, total
local held = 0

-- Returns nil for a key of the wrong type. Names the command in an error, as Redis 7.0 does not.
local function call(command, ...)
  local reply = redis.pcall(command, ...)
  if type(reply) ~= 'table' or not reply.err then return reply end
  if string.find(reply.err, 'WRONGTYPE', 1, true) then return nil end
  error({err = reply.err .. " in the '" .. command .. "' command"})
end

-- Not %d, which takes a C long, and so only 32 bits on some builds.
local function whole(number)
  return string.format('%.0f', number)
end

-- The key at this place of a sorted set, and its score.
local function at(set, place)
  local found = call('zrange', set, place, place, 'WITHSCORES')
  return found[1], tonumber(found[2])
end

local function forgetUsers()
  call('unlink', USERS, HELD, HOLDERS)
  held = 0
end

local function empty()
  call('unlink', unpack(KEYS))
  count, total, held = 0, 0, 0
end

local function isSound()
  local fields = call('hlen', VALUES)
  count, total = call('zcard', ORDER), 0
  if not (fields and count) or call('zcard', ENDS) ~= count then return false end
  if count == 0 then return fields == 0 end
  total = tonumber(call('hget', VALUES, TOTAL))
  return fields == 2 * count + 1 and total and total >= count and total < NEVER
end

-- What was put, if this is ours and alive.
local function unwrap(stored)
  if not stored or #stored < HEADER_BYTES then return nil end
  local tag, ends, size = struct.unpack(HEADER, stored)
  if tag == TAG and ends > now and size == #stored - HEADER_BYTES then
    return string.sub(stored, HEADER_BYTES + 1)
  end
end

local function checkUsers()
  held = call('zcard', HELD)
  local holders = call('zcard', HOLDERS)
  if not (held and holders) or held > count or call('hlen', USERS) ~= held + holders then
    forgetUsers()
  end
end

local function heldBy(user)
  return tonumber(string.match(call('hget', USERS, WEIGHT .. user) or '', '^%d+$')) or 0
end

local function addToShare(user, cost)
  local sum = heldBy(user) + cost
  if sum > 0 then
    call('hset', USERS, WEIGHT .. user, whole(sum))
    call('zadd', HOLDERS, whole(sum), user)
  else
    call('hdel', USERS, WEIGHT .. user)
    call('zrem', HOLDERS, user)
  end
end

-- A value's users as one text, its cost and its serial; nothing if it has no users.
local function usersOf(name)
  local record = held > 0 and call('hget', USERS, name) or ''
  local cost, serial, users = string.match(record, '^(%d+) (%d+) (%x+)$')
  return users, tonumber(cost), serial
end

local function userAt(users, from)
  return string.sub(users, from, from + USER - 1)
end

-- The users in both texts, each once.
local function joined(users, more)
  local all, isKnown = '', {}
  for user in string.gmatch(users .. more, string.rep('.', USER)) do
    if not isKnown[user] and #all < MOST_USERS * USER then all = all .. user end
    isKnown[user] = true
  end
  return all
end

local function hold(name, users, cost, serial)
  call('hset', USERS, name, whole(cost) .. ' ' .. serial .. ' ' .. users)
  call('zadd', HELD, 0, userAt(users, 1) .. serial .. name)
  addToShare(userAt(users, 1), cost)
  held = held + 1
end

-- Takes a value out of its holder's share, and returns its users.
local function letGo(name)
  local users, cost, serial = usersOf(name)
  if not users then return nil end
  call('hdel', USERS, name)
  call('zrem', HELD, userAt(users, 1) .. serial .. name)
  addToShare(userAt(users, 1), -cost)
  held = held - 1
  return users
end

-- Holds the value of this call as the newest. A small one costs its part of the entries.
local function holdNewest(users, weight)
  local _, latest = at(ORDER, -1)
  local cost = math.max(weight + USERS_BYTES, mostBytes / mostEntries)
  hold(key, users, math.floor(cost), string.format('%0' .. SERIAL .. '.0f', latest))
end

local function oldestHeldBy(user)
  local found = redis.pcall('zrange', HELD, '[' .. user, '+', 'BYLEX', 'LIMIT', 0, 1)
  if found.err then found = call('zrangebylex', HELD, '[' .. user, '+', 'LIMIT', 0, 1) end -- < 6.2
  return string.sub(found[1] or '', USER + SERIAL + 1)
end

-- The key that must go, and whether that is for its holder's sake. Nothing if a value has instead
-- passed to a user that has less.
local function choose()
  local holder, most
  if held > 0 then holder, most = at(HOLDERS, -1) end
  if not holder or most <= mostBytes / SMALL_SHARES then return (at(ORDER, 0)) end
  local name = oldestHeldBy(holder)
  local users, cost, serial = usersOf(name)
  if not users or userAt(users, 1) ~= holder then return forgetUsers() end
  local heir, least = nil, most - cost
  for from = USER + 1, #users, USER do
    local sum = heldBy(userAt(users, from))
    if sum < least then heir, least = userAt(users, from), sum end
  end
  if not heir then return name, true end
  letGo(name)
  hold(name, joined(heir, users), cost, serial)
end

-- The functions that change the shelf return false if they find that its parts disagree.

local function drop(name)
  letGo(name)
  local weight = tonumber(call('hget', VALUES, WEIGHT .. name))
  local parts = call('hdel', VALUES, name, WEIGHT .. name)
    + call('zrem', ORDER, name) + call('zrem', ENDS, name)
  if parts == 0 then return true end
  if parts < 4 or not (weight and weight > 0) then return false end
  count, total = count - 1, total - weight
  return total >= count
end

-- Drops what must go, and a few values whose life is over. If that takes too long, the value of
-- this call goes, so that the shelf has not grown.
local function makeRoom()
  for step = 1, MOST_STEPS do
    if count == 0 then return total == 0 end
    local isFull = count > mostEntries or total + held * USERS_BYTES > mostBytes
    local victim, ends = at(ENDS, 0)
    if not isFull and (ends > now or step > SWEEP) then return true end
    local isForShare
    if ends > now then victim, isForShare = choose() end
    if victim == key and not isForShare and held == 0 then return false end
    if victim and not drop(victim) then return false end
  end
  return drop(key)
end

local function put(value, life, weight)
  local ends = math.min(now + life, NEVER)
  local _, latest = at(ORDER, -1)
  local serial = (latest or 0) + 1
  if not (serial > 0 and serial < NEVER) then return false end
  local replaced = tonumber(call('hget', VALUES, WEIGHT .. key))
  -- The first write, since a full Redis refuses no other.
  local added = call('hset', VALUES,
    key, struct.pack(HEADER, TAG, ends, #value) .. value, WEIGHT .. key, weight)
    + call('zadd', ORDER, whole(serial), key) + call('zadd', ENDS, whole(ends), key)
  if added ~= (replaced and 0 or 4) then return false end
  count, total = count + (replaced and 0 or 1), total + weight - (replaced or 0)
  local users = letGo(key)
  if users then holdNewest(users, weight) end
  return total >= tonumber(weight) and makeRoom()
end

-- Returns whether the value had no users before.
local function use(more)
  local weight = tonumber(call('hget', VALUES, WEIGHT .. key))
  if not (weight and weight > 0 and weight < NEVER) or more == '' then return false end
  local users, cost, serial = usersOf(key)
  if not users then
    holdNewest(joined('', more), weight)
  elseif joined(users, more) ~= users then
    call('hset', USERS, key, whole(cost) .. ' ' .. serial .. ' ' .. joined(users, more))
  end
  return not users
end

-- Saves the total, and lets the shelf live as long as its last value.
local function settle()
  local _, last = at(ENDS, -1)
  if not last or last <= now then return empty() end
  call('hset', VALUES, TOTAL, whole(total))
  for _, part in ipairs(KEYS) do
    if last >= NEVER then call('persist', part) else call('pexpire', part, whole(last - now)) end
  end
end

if not isSound() then empty() end
if mostBytes and USERS then checkUsers() end

local reply = {}
if action == 'get' then
  reply[1] = unwrap(call('hget', VALUES, key))
elseif action == 'all' then
  local fields = call('hgetall', VALUES)
  for i = 1, #fields, 2 do
    local value = unwrap(fields[i + 1])
    if value then
      table.insert(reply, fields[i])
      table.insert(reply, value)
    end
  end
elseif action == 'put' then
  if not put(unpack(ARGV, 5)) then
    empty()
    put(unpack(ARGV, 5))
  end
  settle()
elseif action == 'use' then
  if USERS and use(ARGV[5]) then settle() end
elseif count > 0 then
  if mostBytes > USERS_BYTES and drop(key) and makeRoom() then settle() else empty() end
end
return reply
