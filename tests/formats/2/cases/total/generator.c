#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) { printf("2\n%s %d\n", argv[1], atoi(argv[2]) % 1000); }
