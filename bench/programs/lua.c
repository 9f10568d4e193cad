/* A workload for Lua: calls, tables, strings and integer arithmetic. */
#include <stdio.h>

#include "lauxlib.h"
#include "lualib.h"

static const char script[] =
    "local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end\n"
    "local state, numbers, words = 1, {}, {}\n"
    "for i = 1, 200000 do\n"
    "  state = (state * 1103515245 + 12345) & 0x7fffffff\n"
    "  numbers[i], words[i] = state, string.format('%x', state >> 12)\n"
    "end\n"
    "table.sort(numbers)\n"
    "local counts, distinct = {}, 0\n"
    "for word in table.concat(words, ' '):gmatch('%w+') do\n"
    "  if not counts[word] then distinct = distinct + 1 end\n"
    "  counts[word] = (counts[word] or 0) + 1\n"
    "end\n"
    "print(fib(32), numbers[100000], distinct)\n";

int main(void) {
    lua_State *lua = luaL_newstate();
    luaL_openlibs(lua);
    int failed = luaL_dostring(lua, script);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    lua_close(lua);
    return failed;
}
