#include <stdio.h>
int main(void) {
    int n, a, total = 0;
    for (scanf("%d", &n); n--; total = a) scanf("%d", &a);
    printf("%d\n", total);
}
