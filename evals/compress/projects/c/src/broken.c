#include "queue.h"

int drain(struct queue *queue) {
    int total = 0
    while (queue.length > 0)
        total += queue_pop(queue, 1);
    printf("%d\n", queue->lenght);
    return totl;
}
