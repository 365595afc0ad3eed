// One agent for all of a worker's tests, in a browser that throttles as usual. Starting them takes longer than a short test.
import { Agent, test as base, Owner } from ".";

export const test = base.extend<object, { sharedAgent: Agent }>({
  sharedAgent: [
    async ({ server }, use) => {
      const owner = await new Owner(server, { natural: true }).start();
      const agent = await Agent.overStdio(owner);
      await use(agent);
      await agent.close();
      await owner.close();
    },
    { scope: "worker" },
  ],
  agent: ({ sharedAgent }, use) => use(sharedAgent),
});
