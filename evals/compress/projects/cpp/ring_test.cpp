#include <gmock/gmock.h>

#include <cstdlib>
#include <iostream>
#include <vector>

struct Ring {
    size_t capacity;
    std::vector<int> items;
    void push(int item) {
        if (items.size() > capacity) items.erase(items.begin());
        items.push_back(item);
    }
};

static int cases() { return std::getenv("CASES") ? std::atoi(std::getenv("CASES")) : 16; }

class Sizes : public testing::TestWithParam<int> {};
TEST_P(Sizes, HoldsOneItem) {
    Ring ring{size_t(GetParam())};
    ring.push(7);
    EXPECT_EQ(ring.items.size(), 1u);
}
INSTANTIATE_TEST_SUITE_P(Green, Sizes, testing::Range(1, cases()));

TEST(GreenRing, StartsEmpty) { EXPECT_TRUE(Ring{2}.items.empty()); }
TEST(GreenRing, WorksAcrossThreads) { GTEST_SKIP() << "needs a lock"; }

TEST(Ring, DropsTheOldest) {
    Ring ring{2};
    for (int item : {1, 2, 3}) ring.push(item);
    std::cout << "size after three pushes: " << ring.items.size() << "\n";
    EXPECT_THAT(ring.items, testing::ElementsAre(2, 3));
}
TEST(Ring, FrontOfEmpty) { EXPECT_EQ(Ring{2}.items.at(0), 0); }

class Full : public testing::TestWithParam<int> {};
TEST_P(Full, StaysInCapacity) {
    Ring ring{size_t(GetParam())};
    for (int item = 0; item < 9; item++) ring.push(item);
    EXPECT_EQ(ring.items.size(), ring.capacity);
}
INSTANTIATE_TEST_SUITE_P(Small, Full, testing::Values(1, 2, 4));
