package notifications

import "net/http"

// The bounds on the attempts that one process has in flight.
const (
	minWindow, maxWindow = 2, 128 // at one endpoint
	maxOfCustomer        = 128
	maxOfCustomers       = 512  // the rest is kept for the shop
	maxFlying            = 2048 // which the shop's own endpoints cannot fill either
)

// A lane is an endpoint that has something due or in flight. Its window widens with each answer
// and narrows without one, so a receiver that keeps up is sent much at once, and one that hangs ties up little.
type lane struct {
	owner          string
	flying, window int
	due            bool
}

// lanes share out the attempts in flight among endpoints.
type lanes map[string]*lane

func (l lanes) open(backlogs []backlog) {
	for _, b := range backlogs {
		if l[b.Endpoint] == nil {
			l[b.Endpoint] = &lane{owner: b.Owner, window: minWindow}
		}
		l[b.Endpoint].due = true
	}
}

// offers returns the room at each endpoint that has something due. When there is too little for all,
// the map's random order has them take turns. It forgets the lanes that are done.
func (l lanes) offers() (offers []offer) {
	var all int
	owned := map[string]int{}
	for endpoint, lane := range l {
		if all, owned[lane.owner] = all+lane.flying, owned[lane.owner]+lane.flying; !lane.due && lane.flying == 0 {
			delete(l, endpoint)
		}
	}
	for endpoint, lane := range l {
		room := min(lane.window-lane.flying, maxFlying-all)
		if lane.owner != Shop {
			room = min(room, maxOfCustomer-owned[lane.owner], maxOfCustomers-(all-owned[Shop]))
		}
		if lane.due && room > 0 {
			offers, all, owned[lane.owner] = append(offers, offer{endpoint, room}), all+room, owned[lane.owner]+room
		}
	}
	return offers
}

// takeOff counts the claims. An endpoint that did not fill its offer has nothing more due.
func (l lanes) takeOff(offers []offer, claims []claim) {
	taken := map[string]int{}
	for _, c := range claims {
		taken[c.Endpoint]++
	}
	for _, o := range offers {
		l[o.endpoint].flying += taken[o.endpoint]
		l[o.endpoint].due = taken[o.endpoint] == o.room
	}
}

// land counts a result. A receiver that is down or overloaded is left alone until the next survey.
func (l lanes) land(r result) {
	lane := l[r.Endpoint]
	lane.flying--
	switch r.answer {
	case 0, http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		lane.window = max(lane.window/2, minWindow)
		lane.due = lane.due && lane.window > minWindow
	default:
		lane.window = min(lane.window+1, maxWindow)
	}
}
