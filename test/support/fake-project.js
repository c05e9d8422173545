// A project whose worker runs in this process, with agents that are functions and a repository in memory.
import { fakeAgents, says, writesOwnFile } from './fake-agents.js';
import { FakeRepository } from './fake-repository.js';
import { Project, until } from './project.js';

const USUAL_ROLES = { refinery: says({ status: 'rejected', summary: 'It cannot be mended.' }), scout: says({}) };

class FakeProject extends Project {
  /** The briefing of each run so far, and whether it `isRunning`. */
  started = [];
  #issueAgents = new Map();

  /** `roles` are agents by role. `files` and `whyRed` are the repository's. The rest is as for any project. */
  constructor({ roles, files = {}, whyRed, ...options } = {}) {
    super(options);
    this.roles = { ...USUAL_ROLES, ...roles };
    this.repository = new FakeRepository(files, whyRed);
    this.parts = { repository: this.repository, execute: fakeAgents(this) };
  }

  /** Files an issue that this agent works on, and gives its id. Without one, its worker writes `ID.txt`. */
  async create(agent, fields) {
    const id = await super.create('', fields);
    this.#issueAgents.set(id, agent);
    return id;
  }

  agentFor({ role, issue }) {
    return this.roles[role] ?? this.#issueAgents.get(issue) ?? writesOwnFile;
  }

  setRole(role, agent) {
    this.roles[role] = agent;
  }

  allRuns() {
    return this.started;
  }

  /** The files on the target. */
  get files() {
    return this.repository.files();
  }

  landed() {
    return this.repository.landed();
  }

  /** Test runs wait from now until `release`: all of them, or those whose files `when` is true of. */
  hold(when = () => true) {
    this.repository.holdsTests = when;
  }

  /** Waits until a test run is being held. */
  held() {
    const { repository } = this;
    return until(() => repository.underTest && repository.holdsTests(repository.underTest));
  }

  /** Starts the hive, and keeps the refinery busy with its first test of the target until `release`. */
  async startHeld() {
    this.hold();
    await this.hive('start');
    await this.held();
  }

  release() {
    this.hold(() => false);
  }

  /** The commits that hive moved the target to although the tests never passed on them. */
  movesUntested() {
    const { moves, testRuns } = this.repository;
    return moves.filter((move) => !testRuns.some(({ commit, passed }) => passed && commit === move));
  }
}

export const fakeProject = (options) => new FakeProject(options);
