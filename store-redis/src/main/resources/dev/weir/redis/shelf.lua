-- One use of a shelf: get, all, put or remove. RedisShelves has the arguments. Times are
-- milliseconds.
--
-- VALUES  hash: for each key its value and its weight in bytes, and the sum of the weights
-- ORDER   sorted set: the keys, by when they were put
-- ENDS    sorted set: the keys, by the end of their life
--
-- A value that is not ours is a miss. A shelf whose parts disagree is emptied.

if #KEYS == 0 then return {} end -- a heartbeat

local VALUES, ORDER, ENDS = KEYS[1], KEYS[2], KEYS[3]
local WEIGHT, TOTAL = '\255', '\254total' -- No key begins so, as keys are UTF-8.
local HEADER, HEADER_BYTES, TAG = '>Bdd', 17, 0x56
local NEVER, SWEEP = 2 ^ 53, 8

local action, key = ARGV[1], ARGV[2]
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local count, total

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

local function empty()
  call('unlink', VALUES, ORDER, ENDS)
  count, total = 0, 0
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

-- The functions that change the shelf return false if they find that its parts disagree.

local function drop(name)
  local weight = tonumber(call('hget', VALUES, WEIGHT .. name))
  local parts = call('hdel', VALUES, name, WEIGHT .. name)
    + call('zrem', ORDER, name) + call('zrem', ENDS, name)
  if parts == 0 then return true end
  if parts < 4 or not (weight and weight > 0) then return false end
  count, total = count - 1, total - weight
  return total >= count
end

-- Drops what must go, and a few values whose life is over.
local function makeRoom(mostEntries, mostBytes)
  local dropped = 0
  while true do
    local isFull = count > mostEntries or total > mostBytes
    local victim, ends = at(ENDS, 0)
    if not isFull and (ends > now or dropped >= SWEEP) then return true end
    if ends > now then victim = at(ORDER, 0) end
    if victim == key or not drop(victim) then return false end
    dropped = dropped + 1
  end
end

local function put(value, life, weight, mostEntries, mostBytes)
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
  return total >= tonumber(weight) and makeRoom(tonumber(mostEntries), tonumber(mostBytes))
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
  if not put(unpack(ARGV, 3)) then
    empty()
    put(unpack(ARGV, 3))
  end
  settle()
elseif count > 0 then
  if drop(key) then settle() else empty() end
end
return reply
