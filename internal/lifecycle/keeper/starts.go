package keeper

import "sync"

// starts runs its jobs in order, one at a time, and never makes a caller wait.
type starts struct {
	mu   sync.Mutex // guards jobs
	jobs []func()
	wake chan struct{}
}

func newStarts() *starts {
	s := &starts{wake: make(chan struct{}, 1)}
	go s.run()
	return s
}

func (s *starts) put(job func()) {
	s.mu.Lock()
	s.jobs = append(s.jobs, job)
	s.mu.Unlock()
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *starts) run() {
	for range s.wake {
		s.mu.Lock()
		jobs := s.jobs
		s.jobs = nil
		s.mu.Unlock()
		for _, job := range jobs {
			job()
		}
	}
}
