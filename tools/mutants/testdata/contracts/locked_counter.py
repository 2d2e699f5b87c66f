import threading

lock = threading.Lock()
count = 0
#@ lock lock guards count :: count >= 0
#@ rely count >= old(count)


#@ guarantee count == old(count) + 1
#@ ensures count >= result > old(count)
def bump() -> int:
    global count
    with lock:
        count += 1
        return count
