#include <stdio.h>
#include "queue.h"

int queue_pop(struct queue *queue) {
    int spare;
    for (int i = 0; i < queue->length; i++)
        printf("%s\n", queue->items[i]);
    if (queue->length = 0)
        queue_log("empty");
    queue_log("pop");
    if (CLAMP(queue->length))
        return queue->items[0];
}
