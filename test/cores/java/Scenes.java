// Each scene prints what the JVM itself knows, then "ready", and waits to be looked at.
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

public class Scenes {
    interface Work {
        void run() throws Exception;
    }

    static void print(String key, StackTraceElement[] trace) {
        for (StackTraceElement frame : trace)
            if (frame.getClassName().startsWith("Scenes"))
                System.out.printf("%s %s.%s@%s:%d%n", key, frame.getClassName(), frame.getMethodName(),
                                  frame.getFileName(), frame.getLineNumber());
    }

    static void ready() throws Exception {
        System.out.println("ready");
        Thread.sleep(600000);
    }

    static Thread start(String name, Work work) {
        Thread thread = new Thread(() -> {
            try {
                work.run();
            } catch (Exception failure) {
                throw new IllegalStateException(failure);
            }
        }, name);
        thread.start();
        return thread;
    }

    static void await(Thread thread, Thread.State state) throws Exception {
        while (thread.getState() != state)
            Thread.sleep(1);
    }

    static byte[] litter;

    // Objects move, and others take their old places.
    static void collect() {
        System.gc();
        for (int i = 0; i < 8000; i++)
            litter = new byte[1000];
    }

    // ---- A chain of calls that gets hot. Only `leaf` is never compiled, so the last round runs the same code.

    static String scene;
    static Till till = new Till();

    static class Till {
        int price(int left) throws Exception {
            return leaf(left) + 1;
        }
    }

    static class OtherTill extends Till {
        int price(int left) {
            return 0;
        }
    }

    static int leaf(int left) throws Exception {
        if (left > 0)
            return left;
        if (scene.equals("deoptimized")) // the callers were compiled for the one kind of till
            Class.forName("Scenes$OtherTill");
        if (scene.equals("virtual")) {
            print("parked", new Throwable().getStackTrace()); LockSupport.park();
        }
        print("frame", new Throwable().getStackTrace()); end();
        return 0;
    }

    static void end() throws Exception {
        if (!scene.equals("crash"))
            ready();
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putInt(0L, 1); // @Scenes.end
    }

    static int weigh(int left) throws Exception {
        int sum = 0;
        for (int i = 0; i < 1; i++)
            sum += till.price(left);
        return sum;
    }

    static synchronized int handle(int left) throws Exception {
        return weigh(left) + 1;
    }

    static int serve(int left) throws Exception {
        return weigh(left) + 1;
    }

    static void rounds(boolean locked) throws Exception {
        for (int left = 30000; ; left--)
            if (locked)
                handle(left);
            else
                serve(left);
    }

    // ---- Locks.

    static Thread cross(String name, Object first, Object second, CountDownLatch both) {
        return start(name, () -> {
            synchronized (first) {
                both.countDown();
                both.await();
                synchronized (second) {
                    System.exit(1);
                }
            }
        });
    }

    static Thread cross(String name, Lock first, Lock second, CountDownLatch both, boolean timed) {
        return start(name, () -> {
            first.lock();
            both.countDown();
            while (both.getCount() > 0)
                Thread.yield();
            if (timed)
                second.tryLock(1, TimeUnit.HOURS);
            else
                second.lock();
        });
    }

    static void locks() throws Exception {
        Object a = new Object(), b = new ArrayList<String>(), bell = new Object();
        Lock c = new ReentrantLock(), d = new ReentrantReadWriteLock().writeLock();
        Lock e = new ReentrantLock(), f = new ReentrantLock();
        CountDownLatch monitors = new CountDownLatch(2), locks = new CountDownLatch(2), timed = new CountDownLatch(2);
        List<Thread> blocked = List.of(cross("monitor-1", a, b, monitors), cross("monitor-2", b, a, monitors));
        List<Thread> patient = List.of(cross("timed-1", e, f, timed, true), cross("timed-2", f, e, timed, true));
        List<Thread> waiting = List.of(
            cross("lock-1", c, d, locks, false), cross("lock-2", d, c, locks, false),
            start("joiner", () -> blocked.get(0).join()), start("permit-\u00e9\u4e16", () -> new Semaphore(0).acquire()),
            start("listener", () -> {
                synchronized (bell) {
                    bell.wait();
                }
            }));
        for (Thread thread : blocked)
            await(thread, Thread.State.BLOCKED);
        for (Thread thread : patient)
            await(thread, Thread.State.TIMED_WAITING);
        for (Thread thread : waiting)
            await(thread, Thread.State.WAITING);
        collect();
        for (Thread thread : List.of(blocked.get(0), blocked.get(1), waiting.get(0), waiting.get(1)))
            System.out.printf("holder %s>%s%n", thread.getName(),
                              ManagementFactory.getThreadMXBean().getThreadInfo(thread.getId()).getLockOwnerName());
        ready();
    }

    // ---- Virtual threads, by reflection, so that older versions compile this.

    static volatile boolean spinning;

    static void spin() {
        spinning = true;
        while (spinning)
            LockSupport.getBlocker(Thread.currentThread());
    }

    static void resume(int depth) throws Exception {
        if (depth > 0)
            resume(depth - 1);
        Thread.sleep(1); // the outer frames may stay on the heap
        spin();
    }

    static void virtual() throws Exception {
        var executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        List<Thread> threads = new java.util.concurrent.CopyOnWriteArrayList<>();
        executor.submit(() -> {
            Thread.currentThread().setName("hot");
            threads.add(Thread.currentThread());
            rounds(false);
            return null;
        });
        for (int i = 0; i < 100; i++)
            threads.add((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                        .invoke(null, (Runnable) LockSupport::park));
        while (threads.size() <= 100)
            Thread.sleep(1);
        for (Thread thread : threads)
            await(thread, Thread.State.WAITING);
        executor.submit(() -> {
            Thread.currentThread().setName("spinner");
            resume(20);
            return null;
        });
        while (!spinning)
            Thread.sleep(1);
        collect();
        ready();
    }

    @SuppressWarnings("removal")
    static Object swap(Object holder, Class<?> type, String name, Object value) throws Exception {
        var field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        var unsafe = (sun.misc.Unsafe) field.get(null);
        long offset = unsafe.objectFieldOffset(type.getDeclaredField(name));
        return value == null ? unsafe.getObject(holder, offset) : unsafe.getAndSetObject(holder, offset, value);
    }

    // The node that holds an executor's only thread becomes its own successor.
    static void knot() throws Exception {
        var executor = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        executor.submit(() -> spin());
        while (!spinning)
            Thread.sleep(1);
        Object set = swap(executor, executor.getClass(), "threads", null);
        Object map = swap(set, set.getClass().getSuperclass(), "map", null);
        for (Object node : (Object[]) swap(map, map.getClass(), "table", null))
            if (node != null)
                swap(node, node.getClass(), "next", node);
        ready();
    }

    static void fill() {
        List<long[]> all = new ArrayList<>();
        while (true)
            all.add(new long[1 << 14]); // @Scenes.fill
    }

    public static void main(String[] arguments) throws Exception {
        scene = arguments[0];
        if (scene.equals("locks"))
            locks();
        else if (scene.equals("virtual"))
            virtual();
        else if (scene.equals("knot"))
            knot();
        else if (scene.equals("fill"))
            fill();
        else if (scene.equals("throw"))
            throw new ArithmeticException("on purpose");
        else
            start("clerk", () -> rounds(true));
    }
}
