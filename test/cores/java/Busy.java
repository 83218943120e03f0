// A busy program. Each line of its call graph names a function and all that it calls; "*" is the library.
// calls: Busy.main Busy.round *
// calls: Busy.round Busy.fibonacci Busy.shapes Busy.allocate Busy.locked Busy.failing Busy.copy
// calls: Busy.fibonacci Busy.fibonacci
// calls: Busy.shapes Busy$Square.area Busy$Circle.area Busy$Line.area
// calls: Busy$Square.area Busy.multiply
// calls: Busy$Circle.area Busy.multiply
// calls: Busy.allocate Busy$Node.<init> *
// calls: Busy$Node.<init> *
// calls: Busy.locked Busy.multiply
// calls: Busy.failing Busy.fail
// calls: Busy.fail *
// calls: Busy.copy *
public class Busy {
    interface Shape {
        long area(long size);
    }

    static class Square implements Shape {
        public long area(long size) {
            return multiply(size, size);
        }
    }

    static class Circle implements Shape {
        public long area(long size) {
            return multiply(size, 3 * size);
        }
    }

    static class Line implements Shape {
        public long area(long size) {
            return 0;
        }
    }

    static class Node {
        final Node next;
        final byte[] bytes = new byte[40];

        Node(Node next) {
            this.next = next;
        }
    }

    static final Shape[] all = {new Square(), new Circle(), new Line()};
    static final long[] from = new long[2000], to = new long[2000];
    static Node kept;
    static long total;

    static long multiply(long a, long b) {
        return a * b % 1000003;
    }

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static long shapes() {
        long sum = 0;
        for (int i = 0; i < 600; i++)
            sum += all[i % 3].area(i);
        return sum;
    }

    static long allocate() {
        Node list = null;
        for (int i = 0; i < 100; i++)
            list = new Node(list);
        kept = list;
        return Long.toString(total).length();
    }

    static synchronized long locked() {
        return multiply(total, 7);
    }

    static void fail() {
        throw new IllegalStateException();
    }

    static long failing() {
        try {
            fail();
        } catch (IllegalStateException expected) {
            return 1;
        }
        return 0;
    }

    static long copy() {
        System.arraycopy(from, 0, to, 0, from.length);
        return System.nanoTime() & 1;
    }

    static void round(int number) {
        total += fibonacci(14) + shapes() + allocate() + locked() + copy() + (number % 8 == 0 ? failing() : 0);
    }

    public static void main(String[] arguments) {
        Thread.currentThread().setName("busy");
        for (int number = 0; true; number++) {
            round(number);
            if (number == 8)
                System.out.println("ready");
        }
    }
}
