package cluster

import (
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"taskd/internal/cluster/protocol"
)

func TestAQuestionAndItsAnswerLoseNothingOnTheWay(t *testing.T) {
	var sample struct {
		Question protocol.Question
		Answer   protocol.Answer
	}
	data, err := os.ReadFile("protocol/testdata/wire.json")
	if err == nil {
		err = json.Unmarshal(data, &sample)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := questionToWire(questionFromWire(sample.Question)); !reflect.DeepEqual(got, sample.Question) {
		t.Errorf("got %+v, want %+v", got, sample.Question)
	}
	if got := answerToWire(answerFromWire(sample.Answer)); !reflect.DeepEqual(got, sample.Answer) {
		t.Errorf("got %+v, want %+v", got, sample.Answer)
	}
}
