// The C++ library allocates the string, and this program frees it.
#include <cstdio>
#include <cstdlib>
#include <string>

void *operator new(std::size_t size) { return std::malloc(size); }
void operator delete(void *block) noexcept { std::free(block); }
void operator delete(void *block, std::size_t) noexcept { std::free(block); }

int main(int count, char **) {
    std::string text;
    for (int step = 0; step < 100; step++) text.append(9 + (count >= 0), 'x');
    std::printf("%zu\n", text.size());
}
