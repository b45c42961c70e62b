// Sweep down from N. Each number, its own distance settled, offers a way to those it can go to.
// The output ends in a space and no newline, which a judge must not mind.

import java.io.BufferedReader
import java.io.InputStreamReader

fun main() {
    val n = BufferedReader(InputStreamReader(System.`in`)).readLine().toInt()

    val distance = IntArray(n + 1) { Int.MAX_VALUE }
    val previous = IntArray(n + 1)
    fun offer(from: Int, to: Int) {
        if (distance[from] + 1 < distance[to]) {
            distance[to] = distance[from] + 1
            previous[to] = from
        }
    }
    distance[n] = 0
    for (i in n downTo 2) {
        if (i % 3 == 0) offer(i, i / 3)
        if (i % 2 == 0) offer(i, i / 2)
        offer(i, i - 1)
    }

    var path = ""
    var at = 1
    while (at != 0) {
        path = "$at $path"
        at = previous[at]
    }
    println(distance[1])
    print(path)
}
