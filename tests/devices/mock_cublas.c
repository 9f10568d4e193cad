// Stands in for libcublas.so.12, on the memory of mock_cuda.c.

#include <stddef.h>
#include <stdlib.h>

int cuMemcpyDtoH_v2(void *to, unsigned long long from, size_t bytes);
int cuMemcpyHtoD_v2(unsigned long long to, const void *from, size_t bytes);

static int mode = -1;

int cublasCreate_v2(void **handle) { *handle = &mode; return 0; }
int cublasDestroy_v2(void *handle) { return handle != &mode; }
int cublasSetMathMode(void *handle, int wanted) { mode = wanted; return handle != &mode; }

// Columns come first.
int cublasSgemm_v2(void *handle, int a_op, int b_op, int m, int n, int k, const float *alpha, unsigned long long a_at,
                   int lda, unsigned long long b_at, int ldb, const float *beta, unsigned long long c_at, int ldc) {
    if (handle != &mode || mode != 0 || a_op || b_op || *beta != 0 || lda < m || ldb < k || ldc < m) return 7;
    float *a = malloc(4 * lda * k), *b = malloc(4 * ldb * n), *c = calloc(4, ldc * n);
    cuMemcpyDtoH_v2(a, a_at, 4 * lda * k);
    cuMemcpyDtoH_v2(b, b_at, 4 * ldb * n);
    for (int column = 0; column < n; column++)
        for (int term = 0; term < k; term++)
            for (int row = 0; row < m; row++) c[column * ldc + row] += *alpha * a[term * lda + row] * b[column * ldb + term];
    cuMemcpyHtoD_v2(c_at, c, 4 * ldc * n);
    free(a), free(b), free(c);
    return 0;
}
