# Prints each thread's own traceback as "stack TID NAME:LINE|...", and dies. The argument names a function below.
def report(thread, locations)
  own = locations.select { |place| place.path == __FILE__ }
  # A method in C has its caller's line, and from 3.4 on a label has the class.
  own.reject! { |place| %w[each sleep pop backtrace_locations eval method_missing map times].include?(place.base_label) }
  frames = own.map { |place| "#{place.label.sub(/[\w:]+[#.]/, '')}:#{place.lineno}" }
  puts "stack #{thread.native_thread_id} #{frames.join('|')}"
  $stdout.flush
end

def stop
  report(Thread.current, caller_locations(0)); Process.kill(ENV.fetch("FATAL_SIGNAL", "XCPU"), Process.pid)
end

class Till
  def price(item)
    [item].each do |each_item|
      stop if each_item
    end
  end
end

def wait_for_work(queue)
  queue.pop
end

def clerk(queue)
  wait_for_work(queue)
end

def calls
  thread = Thread.new { clerk(Queue.new) }
  thread.name = "the clerk of the morning shift"
  sleep 0.01 until thread.status == "sleep"
  report(thread, thread.backtrace_locations)
  begin
    raise "shut"
  rescue RuntimeError
    Till.new.price(1)
  end
end

def crowded
  threads = Array.new(3) { Thread.new { clerk(Queue.new) } }
  sleep 0.01 until threads.all? { |thread| thread.status == "sleep" }
  stop
end

def spiral(depth = 300)
  depth.zero? ? stop : spiral(depth - 1)
end

# Its last instructions lie in a later block of the index of lines.
eval "def lengthy\n  total = 0\n#{"  total += total * 2\n" * 300}  stop\nend", nil, __FILE__, 1000

def fibered
  Fiber.new { Till.new.price(1) }.resume
end

def hot
  200.times { |round| Till.new.price(round == 199) }
end

send ARGV[0]
