// Stands in for libcuda.so.1. It prints the calls that do work, and aborts on one that NVIDIA's
// documentation forbids. `MOCK` names a failure to play.
//
// Addresses on its device are no pointers, so that a runtime which follows one crashes. It knows the kernels of
// scale.mlir and product.mlir, and runs them on the parameters that the PTX declares.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) \
    do { if (!(condition)) { fprintf(stderr, "mock: %s: not %s\n", __func__, #condition); abort(); } } while (0)
#define TRACE(...) (fprintf(stderr, "mock: " __VA_ARGS__), fputc('\n', stderr))
#define IN_CONTEXT() do { REQUIRE(retained && current == &retained); if (fault) return fault; } while (0)

enum { MEMORY = 1 << 26, MAX_BUFFERS = 256, MAX_PARAMETERS = 64 };
typedef unsigned long long Address;
typedef struct { char name[128]; int count, sizes[MAX_PARAMETERS]; } Function;

static int started, retained, fault, buffers, modules;
static _Thread_local void *current;
static struct { char *bytes; size_t size; } buffer[MAX_BUFFERS];

static int plays(const char *failure) { return getenv("MOCK") && !strcmp(getenv("MOCK"), failure); }

static char *at(Address address, size_t bytes) {
    size_t number = (address >> 48) - 1, offset = address & 0xffffffffffff;
    REQUIRE(number < (size_t)buffers && buffer[number].bytes && offset + bytes <= buffer[number].size);
    return buffer[number].bytes + offset;
}

int cuInit(unsigned flags) { REQUIRE(flags == 0); started = !plays("no-device"); return started ? 0 : 100; }

int cuGetErrorName(int status, const char **name) {
    *name = status == 218 ? "CUDA_ERROR_INVALID_PTX" : status == 700 ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
    return !*name;
}

int cuGetErrorString(int status, const char **text) {
    *text = status == 218 ? "bad PTX" : status == 700 ? "bad address" : NULL;
    return !*text;
}

// A device's handle is not its ordinal.
int cuDeviceGetCount(int *count) { REQUIRE(started); *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { REQUIRE(started && ordinal < 2); *device = 10 + ordinal; return 0; }
int cuDeviceGetName(char *name, int room, int device) { snprintf(name, room, "Mock %c", 'A' + device - 10); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { REQUIRE(device >= 10); *bytes = MEMORY; return 0; }

int cuDeviceGetAttribute(int *value, int attribute, int device) {
    int values[77] = {[1] = 1024, 1024, 1024, 64, 0x7fffffff, 65535, 65535, 49152, [16] = 4, [75] = 9};
    REQUIRE(device >= 10 && attribute < 77);
    if (device == 11) values[75] = 8, values[76] = 6;
    *value = values[attribute];
    return 0;
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
    TRACE("retain %d", device - 10);
    retained++;
    *context = &retained;
    return 0;
}

int cuDevicePrimaryCtxRelease_v2(int device) {
    for (int number = 0; number < buffers; number++) REQUIRE(!buffer[number].bytes || fault);
    REQUIRE(retained-- && (!modules || fault));
    TRACE("release %d", device - 10);
    return 0;
}

int cuCtxSetCurrent(void *context) { current = context; return 0; }
int cuCtxSynchronize(void) { IN_CONTEXT(); return 0; }

int cuMemAlloc_v2(Address *address, size_t bytes) {
    IN_CONTEXT();
    REQUIRE(bytes > 0 && buffers < MAX_BUFFERS);
    if (plays("out-of-memory")) return 2;
    TRACE("allocate %zu", bytes);
    buffer[buffers].bytes = calloc(bytes, 1);
    buffer[buffers].size = bytes;
    *address = (Address)++buffers << 48;
    return 0;
}

int cuMemFree_v2(Address address) {
    IN_CONTEXT();
    REQUIRE(address << 16 == 0);
    TRACE("free");
    free(at(address, 0));
    buffer[(address >> 48) - 1].bytes = NULL;
    return 0;
}

int cuMemcpyHtoD_v2(Address to, const void *from, size_t bytes) {
    IN_CONTEXT();
    TRACE("upload %zu", bytes);
    memcpy(at(to, bytes), from, bytes);
    return 0;
}

int cuMemcpyDtoH_v2(void *to, Address from, size_t bytes) {
    IN_CONTEXT();
    TRACE("download %zu", bytes);
    memcpy(to, at(from, bytes), bytes);
    return 0;
}

int cuMemcpyDtoD_v2(Address to, Address from, size_t bytes) {
    IN_CONTEXT();
    REQUIRE(to + bytes <= from || from + bytes <= to);
    memcpy(at(to, bytes), at(from, bytes), bytes);
    return 0;
}

int cuMemsetD32_v2(Address to, unsigned word, size_t count) {
    IN_CONTEXT();
    REQUIRE(to % 4 == 0);
    TRACE("fill %zu", count);
    for (size_t number = 0; number < count; number++) memcpy(at(to + 4 * number, 4), &word, 4);
    return 0;
}

int cuModuleLoadDataEx(char **module, const char *ptx, unsigned count, int *options, void **values) {
    IN_CONTEXT();
    REQUIRE(count == 2 && options[0] == 5 && options[1] == 6 && strstr(ptx, ".target "));
    if (plays("bad-ptx")) return snprintf(values[0], (size_t)values[1], "line 7: no such instruction"), 218;
    TRACE("load %.5s", strstr(ptx, ".target ") + 8);
    *module = strdup(ptx);
    modules++;
    return 0;
}

int cuModuleUnload(char *module) { IN_CONTEXT(); free(module); modules--; return 0; }

int cuModuleGetFunction(Function **found, const char *module, const char *name) {
    char opening[160];
    IN_CONTEXT();
    snprintf(opening, sizeof opening, ".entry %s(", name);
    const char *next = strstr(module, opening);
    if (!next) return 500;
    Function *function = *found = calloc(1, sizeof(Function));
    snprintf(function->name, sizeof function->name, "%s", name);
    for (const char *end = strchr(next, ')'); (next = strstr(next + 1, ".param .")) && next < end;) {
        REQUIRE(function->count < MAX_PARAMETERS);
        function->sizes[function->count++] = atoi(next + 9) / 8;
    }
    return 0;
}

int cuFuncSetAttribute(Function *function, int attribute, int value) {
    IN_CONTEXT();
    REQUIRE(function && attribute == 8 && value > 0);
    return 0;
}

static void scale(Function *function, uint64_t *argument, unsigned count) {
    float factor, *from = (float *)at(argument[0], 4 * count), *to = (float *)at(argument[1], 4 * count);
    REQUIRE(function->count == 4 && function->sizes[2] == 4 && function->sizes[3] == 1);
    memcpy(&factor, &argument[2], 4);
    for (unsigned i = 0; i < count; i++) to[i] += from[i] * factor + (int8_t)argument[3];
}

static void product(uint64_t *argument, unsigned n) {
    float *matrix[3];
    for (int number = 0; number < 3; number++) matrix[number] = (float *)at(argument[number], 4 * n * n);
    for (unsigned i = 0; i < n * n; i++) {
        matrix[2][i] = 0;
        for (unsigned k = 0; k < n; k++) matrix[2][i] += matrix[0][i / n * n + k] * matrix[1][k * n + i % n];
    }
}

int cuLaunchKernel(Function *function, unsigned x, unsigned y, unsigned z, unsigned i, unsigned j, unsigned k,
                   unsigned shared, void *stream, void **parameters, void **extra) {
    uint64_t argument[MAX_PARAMETERS] = {0};
    IN_CONTEXT();
    REQUIRE(x && y && z && i && j && k && i * j * k <= 1024 && !stream && !extra);
    TRACE("launch %s %u,%u,%u %u,%u,%u %u", function->name, x, y, z, i, j, k, shared);
    for (int number = 0; number < function->count; number++)
        memcpy(&argument[number], parameters[number], function->sizes[number]);
    if (plays("fault")) fault = 700;
    if (strstr(function->name, "scale")) scale(function, argument, x * i);
    if (strstr(function->name, "product")) product(argument, x);
    return 0;
}
