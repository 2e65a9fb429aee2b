//go:build wireinject

package main

import (
	"log/slog"

	"github.com/google/wire"

	"aptriever/adapters/diskstore"
	"aptriever/adapters/httpmirror"
	"aptriever/adapters/sysclock"
	"aptriever/adapters/sysdns"
	"aptriever/adapters/sysnet"
	"aptriever/app/archive"
	"aptriever/app/fetch"
	"aptriever/app/keeper"
	"aptriever/app/replicate"
	"aptriever/app/serve"
	"aptriever/app/upkeep"
	"aptriever/domain/config"
	"aptriever/domain/tuning"
	"aptriever/ports"
)

var systemSet = wire.NewSet(
	wire.InterfaceValue(new(ports.Clock), sysclock.Clock{}),
	sysdns.New, wire.Bind(new(ports.Resolver), new(*sysdns.Resolver)),
	sysnet.New, wire.Bind(new(ports.Network), new(*sysnet.Network)),
)

var storeSet = wire.NewSet(
	wire.FieldsOf(new(*config.Config), "Space"), provideStore, wire.Bind(new(ports.Store), new(*diskstore.Store)),
	keeper.New, provideNotes, provideReceipts, provideState, provideStateBook,
)

var upstreamSet = wire.NewSet(provideUpstream, wire.Bind(new(ports.Upstream), new(*httpmirror.Upstream)))

var engineSet = wire.NewSet(
	tuning.Default, provideEvents, provideFleet, provideEngine,
	wire.Struct(new(fetch.Parts), "K", "Clock", "Resolver", "Network", "Upstream", "Events", "Store", "Fleet"),
	provideKeyrings, provideDirectory, provideRegistry,
	wire.Struct(new(archive.Parts), "Config", "Engine", "Notes", "Keyrings", "Directory", "Log"),
)

func buildDaemon(*config.Config, *slog.Logger) (daemonParts, func(), error) {
	panic(wire.Build(
		systemSet, storeSet, engineSet, upstreamSet, provideFront, provideListeners, provideVersion, provideKeyTest,
		provideRunner, provideReplicas, wire.Struct(new(replicate.Keeping), "Config", "Run", "Clock", "Events", "Log"),
		wire.Struct(new(serve.Parts), "*"), serve.New, wire.Struct(new(daemonParts), "*"),
	))
}

func buildChores(*config.Config, *slog.Logger, upkeep.Progress) (*upkeep.Chores, func(), error) {
	panic(wire.Build(
		systemSet, storeSet, engineSet, upstreamSet, provideNoListeners,
		wire.Bind(new(upkeep.Store), new(*diskstore.Store)), wire.Struct(new(upkeep.Chores), "*"),
	))
}

func buildState(*config.Config, *slog.Logger) (stateBook, func(), error) {
	panic(wire.Build(provideState, provideStateBook))
}

func buildRunner(*config.Config, *slog.Logger) (replicate.Runner, func()) {
	panic(wire.Build(systemSet, provideUpstream, provideNoListeners, provideRunner))
}

func buildRun(*config.Config, *slog.Logger, ports.Upstream, ports.Folder) (replicate.Parts, func(), error) {
	panic(wire.Build(systemSet, storeSet, engineSet, provideRun))
}
