// Exits 42 if the input is valid, and 43 with a reason if it is not.

#include <iostream>
#include <iterator>
#include <sstream>
#include <string>

int main() {
    std::string input(std::istreambuf_iterator<char>(std::cin), {});
    long long a = -1, b = -1;
    std::istringstream(input) >> a >> b;
    bool in_range = 0 <= a && a <= 2000000000 && 0 <= b && b <= 2000000000;
    if (in_range && input == std::to_string(a) + " " + std::to_string(b) + "\n") return 42;
    std::cerr << "expected one line with two numbers from 0 to 2000000000\n";
    return 43;
}
