/* An input validator: it exits 42 if standard input is valid, and 43 with the reason if not.
   Its argument, if it has one, names a group of cases with narrower bounds. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef __int128 Wide;
/* Exactly `units` times ten to the power of minus `places`. */
typedef struct { Wide units; long long places; } Number;
typedef struct { long long first, second; } Pair;
typedef struct { Pair *items; size_t count, room; } Pairs;
typedef struct { void *bytes; size_t size; } Text;
typedef struct { Text *items; size_t count, room; } Texts;

char *rest, *end;
long line = 1;
int is_within_line;

void require(int holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "line %ld: expected %s\n", line, what);
    exit(43);
}

void *resized(void *memory, size_t count, size_t size) {
    memory = realloc(memory, count * size + 1);
    if (!memory) abort();
    return memory;
}

/* Arithmetic */

Wide times(Wide a, Wide b) {
    Wide product;
    require(!__builtin_mul_overflow(a, b, &product), "values that a rule can be worked out for");
    return product;
}

Number number(Wide units, long long places) { return (Number){units, places}; }

Number scaled(Number a, long long places) {
    for (; a.places < places && a.units; a.places++) a.units = times(a.units, 10);
    if (a.places < places) a.places = places;
    return a;
}

int compare(Number a, Number b) {
    Wide x = scaled(a, b.places).units, y = scaled(b, a.places).units;
    return (x > y) - (x < y);
}

Number add(Number a, Number b) {
    a = scaled(a, b.places);
    int overflows = __builtin_add_overflow(a.units, scaled(b, a.places).units, &a.units);
    require(!overflows, "values that a rule can be worked out for");
    return a;
}

Number subtract(Number a, Number b) { return add(a, number(times(b.units, -1), b.places)); }
Number multiply(Number a, Number b) { return number(times(a.units, b.units), a.places + b.places); }
Number absolute(Number a) { return number(times(a.units, a.units < 0 ? -1 : 1), a.places); }
Number least(Number a, Number b) { return compare(a, b) < 0 ? a : b; }
Number greatest(Number a, Number b) { return compare(a, b) > 0 ? a : b; }

/* Never negative. */
Number modulo(Number a, Number b) {
    a = scaled(a, b.places);
    Wide divisor = absolute(scaled(b, a.places)).units;
    require(divisor != 0, "no division by zero");
    a.units %= divisor;
    if (a.units < 0) a.units += divisor;
    return a;
}

Number divide(Number a, Number b) { return number(subtract(a, modulo(a, b)).units / b.units, 0); }

Number power(Number a, Number b) {
    require(b.places == 0 && b.units >= 0 && b.units <= 0xffffffff, "a power that is a natural number");
    Number result = number(1, a.places * (long long)b.units);
    for (Wide left = b.units; left > 0; left /= 2) {
        if (left % 2) result.units = times(result.units, a.units);
        if (left > 1) a.units = times(a.units, a.units);
    }
    return result;
}

long long count(Number a) {
    require(a.units >= 0 && a.units <= 1 << 29, "a count from 0 to 2^29");
    return (long long)a.units;
}

/* Reading */

int skip(char wanted) { return rest < end && *rest == wanted && ++rest; }

long long start_word(const char *what) {
    require(!is_within_line || skip(' '), what);
    require(rest < end, what);
    is_within_line = 1;
    char *after = rest;
    while (after < end && *after != ' ' && *after != '\n') after++;
    return after - rest;
}

long long read_number(int places, int may_have_fewer, const char *what) {
    long long length = start_word(what), digits = 0, decimals = -1;
    char *after = rest + length;
    int is_negative = skip('-');
    char first = rest < after ? *rest : 0;
    Wide units = 0;
    for (; rest < after; rest++) {
        if (*rest == '.' && decimals < 0) { decimals = 0; continue; }
        require(*rest >= '0' && *rest <= '9' && digits + decimals < 37, what);
        units = units * 10 + (*rest - '0');
        if (decimals < 0) digits++; else decimals++;
    }
    require(digits > 0 && (digits == 1 || first != '0') && decimals != 0, what);
    if (decimals < 0) decimals = 0;
    require(may_have_fewer ? decimals <= places : decimals == places, what);
    require(!is_negative || units != 0, what);
    units = scaled(number(is_negative ? -units : units, decimals), places).units;
    require(units == (long long)units, what);
    return (long long)units;
}

/* The length of a string, which takes the rest of its line if it may have spaces. */
long long start_text(int has_spaces, const char *what) {
    long long length = start_word(what);
    while (has_spaces && rest + length < end && rest[length] != '\n') length++;
    return length;
}

/* Returns the letter's index. A space stands alone, and at neither end. */
long long read_letter(const char *alphabet, int is_at_an_end, const char *what) {
    require(rest < end && *rest && strchr(alphabet, *rest), what);
    require(*rest != ' ' || (!is_at_an_end && rest[-1] != ' '), what);
    return strchr(alphabet, *rest++) - alphabet;
}

/* Returns the word's index in `words`, where a space follows each. */
long long read_word(const char *words, const char *what) {
    long long length = start_word(what), index = 0;
    for (; *words; words = strchr(words, ' ') + 1, index++)
        if (strchr(words, ' ') - words == length && !memcmp(words, rest, length)) break;
    require(*words, what);
    rest += length;
    return index;
}

/* Whether a list without a count ends here. An empty terminator is the end of the input. */
int is_at(const char *terminator, int has_lines) {
    if (rest == end || (!has_lines && *rest == '\n')) return 1;
    char *word = rest + is_within_line, *after = word + strlen(terminator);
    if (!*terminator || after >= end || memcmp(word, terminator, after - word)) return 0;
    return *after == '\n' || (!has_lines && *after == ' ');
}

void end_line(void) {
    require(skip('\n'), "the end of the line");
    is_within_line = 0;
    line++;
}

/* Whole lists */

void push(Pairs *list, long long first, long long second) {
    if (list->count == list->room) {
        list->room = 2 * list->room + 16;
        list->items = resized(list->items, list->room, sizeof(Pair));
    }
    list->items[list->count++] = (Pair){first, second};
}

int by_order(const void *left, const void *right) {
    const Pair *a = left, *b = right;
    if (a->first != b->first) return a->first < b->first ? -1 : 1;
    return (a->second > b->second) - (a->second < b->second);
}

/* Leaves them sorted. */
int are_distinct(Pairs *list) {
    if (list->count) qsort(list->items, list->count, sizeof(Pair), by_order);
    for (size_t i = 1; i < list->count; i++)
        if (!by_order(list->items + i - 1, list->items + i)) return 0;
    return 1;
}

void keep(Texts *list, const void *bytes, size_t size) {
    if (list->count == list->room) {
        list->room = 2 * list->room + 16;
        list->items = resized(list->items, list->room, sizeof(Text));
    }
    list->items[list->count++] = (Text){memcpy(resized(NULL, size, 1), bytes, size), size};
}

int by_bytes(const void *left, const void *right) {
    const Text *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size ? -1 : 1) : memcmp(a->bytes, b->bytes, a->size);
}

/* Leaves the list empty. */
void require_no_repeats(Texts *list, const char *what) {
    if (list->count) qsort(list->items, list->count, sizeof(Text), by_bytes);
    for (size_t i = 1; i < list->count; i++) require(by_bytes(list->items + i - 1, list->items + i), what);
    while (list->count) free(list->items[--list->count].bytes);
}

long long root(long long *parent, long long vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
}

/* How many parts the graph falls into, directions aside. */
long long parts(Pairs *edges, long long vertices) {
    long long *parent = resized(NULL, vertices, sizeof *parent), left = vertices;
    for (long long v = 0; v < vertices; v++) parent[v] = v;
    for (Pair *edge = edges->items; edge < edges->items + edges->count; edge++) {
        long long a = root(parent, edge->first), b = root(parent, edge->second);
        parent[a] = b;
        left -= a != b;
    }
    free(parent);
    return left;
}

/* The edges are sorted. */
int has_no_directed_cycle(Pairs *edges, long long vertices) {
    long long *memory = resized(NULL, 3 * vertices, sizeof *memory), taken = 0, ready = 0;
    long long *entering = memory, *first_edge = memory + vertices, *queue = memory + 2 * vertices;
    memset(memory, 0, 3 * vertices * sizeof *memory);
    for (size_t i = edges->count; i-- > 0;) {
        entering[edges->items[i].second]++;
        first_edge[edges->items[i].first] = i;
    }
    for (long long v = 0; v < vertices; v++)
        if (!entering[v]) queue[ready++] = v;
    for (; taken < ready; taken++) {
        long long v = queue[taken];
        for (size_t i = first_edge[v]; i < edges->count && edges->items[i].first == v; i++)
            if (!--entering[edges->items[i].second]) queue[ready++] = edges->items[i].second;
    }
    free(memory);
    return ready == vertices;
}

void check_graph(Pairs *edges, Number size, int directed, int simple, int connected, int acyclic) {
    require(size.units >= 0, "a number of vertices that is not negative");
    for (Pair *edge = edges->items; edge < edges->items + edges->count; edge++) {
        require(!simple || edge->first != edge->second, "no loops");
        if (!directed && edge->first > edge->second) *edge = (Pair){edge->second, edge->first};
    }
    int has_no_repeats = are_distinct(edges);
    require(!simple || has_no_repeats, "no edge twice");
    if (connected) require(parts(edges, count(size)) <= 1, "a connected graph");
    if (acyclic && directed) require(has_no_directed_cycle(edges, count(size)), "no cycle");
    if (acyclic && !directed)
        require(parts(edges, count(size)) + (long long)edges->count == count(size), "no cycle");
}

void read_input(const char *group);

int main(int argc, char **argv) {
    size_t size = 0, room = 0;
    while (size == room) {
        room = 2 * room + 65536;
        rest = resized(rest, room, 1);
        size += fread(rest + size, 1, room - size, stdin);
    }
    end = rest + size;
    read_input(argc > 1 ? argv[1] : "");
    require(rest == end, "the end of the input");
    return 42;
}

/* This problem's input */
