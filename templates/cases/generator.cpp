// Prints one input that depends on the seed alone.

#include <cstdio>
#include <cstdlib>
#include <random>

int main(int, char** arguments) {
    // The engine gives the same numbers everywhere; the standard distributions do not.
    std::mt19937_64 draw(std::atoll(arguments[1]));
    long long a = draw() % 2000000001;
    long long b = draw() % 2000000001;
    std::printf("%lld %lld\n", a, b);
}
