/* A workload for SQLite, in memory: insertions, an index, a join and groups. */
#include <stdio.h>

#include "sqlite3.h"

static const char script[] =
    "create table item(id integer primary key, kind integer, name text);"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 200000)"
    "  insert into item select i, i * 7919 % 5003, printf('%x', i * 2654435761 % 1000003) from n;"
    "create index by_name on item(name);"
    "select count(*), sum(b.kind) from item a join item b on b.id = a.kind * 13 + 1;"
    "select kind, count(distinct substr(name, 1, 2)) c from item group by kind order by c desc, kind limit 3;"
    "update item set name = upper(name) where id % 3 = 0;"
    "select count(*) from item where name glob '*A*';";

static int print_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)names;
    for (int i = 0; i < count; i++) printf("%s%c", values[i], i + 1 < count ? ' ' : '\n');
    return 0;
}

int main(void) {
    sqlite3 *database;
    int failed = sqlite3_open(":memory:", &database) || sqlite3_exec(database, script, print_row, NULL, NULL);
    if (failed) fprintf(stderr, "%s\n", sqlite3_errmsg(database));
    sqlite3_close(database);
    return failed;
}
