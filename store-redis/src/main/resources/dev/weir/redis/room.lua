-- The server's maxmemory and how much of that is used, in bytes. Nothing if it will not say.
-- The key is not used, and only leads a client or a proxy to the server.

local info = redis.pcall('info', 'memory')
if type(info) ~= 'string' then return {} end

local function field(name)
  return tonumber(string.match(info, '\n' .. name .. ':(%d+)'))
end

local limit, used = field('maxmemory'), field('used_memory')
if not (limit and used) then return {} end
return {limit, used - (field('mem_not_counted_for_evict') or 0)}
