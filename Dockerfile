FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /till ./cmd/till

# The image has no Postgres, so give it database URLs.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /till /till
USER 65532:65532
# Within the container. Publishing the port decides who can reach it.
ENV TILL_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["/till"]
CMD ["serve"]
