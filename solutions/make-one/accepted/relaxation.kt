// Sweep down from N. Each number, its own distance settled, offers a way to those it can go to.

import java.io.BufferedReader
import java.io.InputStreamReader

fun main() {
    val n = BufferedReader(InputStreamReader(System.`in`)).readLine().toInt()

    val distance = IntArray(n + 1) { Int.MAX_VALUE }
    distance[n] = 0
    for (i in n downTo 2) {
        val through = distance[i] + 1
        distance[i - 1] = minOf(distance[i - 1], through)
        for (divisor in 2..3) {
            if (i % divisor == 0) {
                distance[i / divisor] = minOf(distance[i / divisor], through)
            }
        }
    }
    print("${distance[1]} ")
}
