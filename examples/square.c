#include <stdio.h>

/* The difference of two squares, with one of them put back. */
__attribute__((noinline)) unsigned square(unsigned x, unsigned y) { return (x + y) * (x - y) + y * y; }

int main(void) { printf("%u\n", square(12, 5)); }
