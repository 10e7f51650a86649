int answer(int x) {
    return 2 * x * x + 3 * x + 5;
}
