package batch

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestABatchIsDueAfterTheDelayOrWithEnoughOrAtClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, began := NewQueue[rune](Bounds{Delay: time.Second, Enough: 3}), time.Now()
		var got []string
		go q.Run(func() {
			if items := q.Take(); len(items) > 0 {
				got = append(got, fmt.Sprint(string(items), " at ", time.Since(began)))
			}
		})
		for _, item := range "ab cde f" {
			if item == ' ' {
				time.Sleep(time.Minute)
			} else if err := q.Add(item); err != nil {
				t.Error(err)
			}
		}
		q.Close()
		synctest.Wait()
		if want := []string{"ab at 1s", "cde at 1m0s", "f at 2m0s"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func TestAQueueRefusesAtItsLimitAndOnceClosed(t *testing.T) {
	q := NewQueue[int](Bounds{Limit: 1})
	if first, second := q.Add(1), q.Add(2); first != nil || !errors.Is(second, ErrFull) {
		t.Errorf("got %v, and then %v", first, second)
	}
	q.Close()
	q.Close()
	if kept, err := q.Take(), q.Add(3); !slices.Equal(kept, []int{1}) || !errors.Is(err, fs.ErrClosed) {
		t.Errorf("kept %v, and then got %v", kept, err)
	}
}
